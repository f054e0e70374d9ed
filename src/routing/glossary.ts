/**
 * Common Chinese words of office, data and software work, with their English. Most skills are written in English,
 * so without these a Chinese request could find them only by the names that it happens to quote.
 */
const PAIRS = `
文件夹 folder|目录 directory|文件 file|文档 document|表格 table|工作表 sheet|电子表格 spreadsheet|幻灯片 slides|演示 presentation
图表 chart|图片 image|图像 image|照片 photo|截图 screenshot|视频 video|音频 audio|录音 recording|语音 speech|字幕 subtitle
文本 text|文章 article|文案 copy|标题 title|摘要 summary|总结 summarize|报告 report|简历 resume|合同 contract|发票 invoice
邮件 email|消息 message|通知 notification|提醒 reminder|日历 calendar|日程 schedule|会议 meeting|纪要 minutes|笔记 notes
待办 todo|任务 task|计划 plan|项目 project|需求 requirement|路线图 roadmap|里程碑 milestone|优先级 priority|风险 risk
对话 conversation|会话 session|聊天 chat|历史 history|记录 record|日志 log|模板 template|表单 form|问卷 survey|博客 blog
论文 paper|文献 literature|引用 citation|研究 research|调研 research|新闻 news|翻译 translate|校对 proofread|润色 polish
写作 writing|改写 rewrite|草稿 draft|大纲 outline|排版 layout|布局 layout|字体 font|颜色 color|配色 palette|主题 theme
样式 style|设计 design|品牌 brand|图标 icon|海报 poster|动画 animation|视觉 visual|界面 interface|交互 interaction
页面 page|网页 web page|网站 website|浏览器 browser|按钮 button|菜单 menu|窗口 window|手机 mobile|移动端 mobile|桌面 desktop
前端 frontend|后端 backend|组件 component|渲染 render|响应式 responsive|无障碍 accessibility|对比度 contrast|预览 preview
打印 print|导出 export|导入 import|上传 upload|下载 download|保存 save|备份 backup|恢复 recover|找回 recover|同步 sync
转换 convert|换算 convert|合并 merge|拆分 split|压缩 compress|解压 unzip|提取 extract|抓取 scrape|爬取 crawl|解析 parse
搜索 search|查找 find|查询 query|列出 list|筛选 filter|过滤 filter|排序 sort|去重 deduplicate|清理 clean|清洗 clean
删除 delete|创建 create|新建 create|生成 generate|编辑 edit|修改 modify|更新 update|升级 upgrade|替换 replace|重命名 rename
检查 check|验证 verify|校验 validate|审查 review|评审 review|审核 review|审计 audit|评估 evaluate|评分 score|打分 score
分析 analyze|统计 statistics|计算 calculate|比较 compare|对比 compare|预测 forecast|趋势 trend|指标 metric|数据库 database
数据 data|可视化 visualize|仪表盘 dashboard|流程图 flowchart|架构 architecture|流程 workflow|工作流 workflow|自动化 automation
代码 code|脚本 script|函数 function|接口 api|仓库 repository|分支 branch|提交 commit|版本 version|发布 release|部署 deploy
构建 build|编译 compile|测试 test|调试 debug|排查 troubleshoot|诊断 diagnose|修复 fix|重构 refactor|优化 optimize|迁移 migrate
错误 error|报错 error|失败 fail|崩溃 crash|异常 exception|超时 timeout|断开 disconnect|连接 connection|网络 network|代理 proxy
服务器 server|客户端 client|容器 container|集群 cluster|域名 domain|证书 certificate|端口 port|缓存 cache|内存 memory|磁盘 disk
性能 performance|延迟 latency|监控 monitor|告警 alert|故障 incident|进程 process|终端 terminal|命令 command|环境 environment
安装 install|配置 configure|设置 setup|依赖 dependency|插件 plugin|技能 skill|模型 model|提示词 prompt|智能体 agent|训练 train
安全 security|漏洞 vulnerability|密码 password|密钥 secret key|权限 permission|登录 login|加密 encrypt|敏感 sensitive|隐私 privacy
泄露 leak|合规 compliance|法律 legal|定时 scheduled|本地 local|远程 remote|最近 recent|链接 link|地图 map|天气 weather|旅行 travel
客户 customer|销售 sales|营销 marketing|广告 ad|活动 campaign|转化 conversion|漏斗 funnel|留存 retention|流失 churn|增长 growth
产品 product|市场 market|竞品 competitor|定价 pricing|价格 price|收入 revenue|利润 profit|成本 cost|预算 budget|财务 financial
会计 accounting|税务 tax|股票 stock|投资 investment|估值 valuation|汇率 exchange rate|货币 currency|美元 dollar|欧元 euro
人民币 yuan|日元 yen|英镑 pound|库存 inventory|订单 order|招聘 hiring|面试 interview|团队 team|战略 strategy|反馈 feedback
评论 comment|课程 course|学习 learn|考试 exam|游戏 game|音乐 music|健康 health|单位 unit|日期 date|时区 timezone
工具 tool|应用 app|软件 software|系统 system|平台 platform|服务 service|功能 feature|账号 account|账户 account|用户 user
内容 content|文字 text|段落 paragraph|章节 chapter|附件 attachment|格式 format|编码 encoding|乱码 garbled|批注 comment
水印 watermark|页眉 header|页脚 footer|封面 cover|扫描 scan|识别 recognize|转录 transcribe|转写 transcribe|逐字稿 transcript
朗读 speech|配音 voice|剪辑 clip|画质 quality|分辨率 resolution|尺寸 size|大小 size|裁剪 crop|缩放 resize|旋转 rotate|背景 background
插图 illustration|漫画 comic|绘制 draw|画图 draw|示意图 diagram|架构图 architecture diagram|思维导图 mind map|信息图 infographic
原型 prototype|设计稿 mockup|线框 wireframe|首页 homepage|落地页 landing page|导航 navigation|侧边栏 sidebar|弹窗 dialog
滚动 scroll|溢出 overflow|对齐 alignment|间距 spacing|换行 wrap|重叠 overlap|视口 viewport|屏幕 screen|深色 dark|点击 click
输入 input|输出 output|显示 display|隐藏 hide|打开 open|关闭 close|切换 switch|复制 copy|移动 move|添加 add|移除 remove|发送 send
读取 read|写入 write|获取 fetch|收集 collect|整理 organize|分类 classify|归档 archive|打包 package|分享 share|订阅 subscribe
启动 start|重启 restart|停止 stop|继续 continue|运行 run|执行 execute|初始化 initialize|卸载 uninstall|回滚 rollback|撤销 undo
冲突 conflict|推送 push|拉取 pull|克隆 clone|变更 change|差异 diff|丢失 lost|缺失 missing|重复 duplicate|过期 expired|损坏 corrupt
回归 regression|覆盖率 coverage|单元测试 unit test|基准 benchmark|质量 quality|验收 acceptance|规范 standard|规则 rule|清单 checklist
解释 explain|指南 guide|教程 tutorial|手册 manual|示例 example|知识库 knowledge base|关键词 keyword|索引 index|标签 tag|上下文 context
记忆 memory|钩子 hook|触发 trigger|参数 parameter|变量 variable|字段 field|公式 formula|单元格 cell|透视 pivot|汇总 summarize
求和 sum|平均 average|分组 group|样本 sample|实验 experiment|假设 hypothesis|概率 probability|相关性 correlation|聚类 cluster
算法 algorithm|请求 request|响应 response|队列 queue|存储 storage|空间 space|镜像 image|虚拟机 virtual machine|隧道 tunnel|路由 route
防火墙 firewall|重定向 redirect|认证 authentication|授权 authorization|令牌 token|凭证 credential|签名 signature|脱敏 redact
国际化 internationalization|本地化 localization|语言 language|中文 chinese|英文 english|语法 grammar|拼写 spelling|语气 tone
事实 fact|核实 verify|来源 source|证据 evidence|观点 opinion|演讲 talk|故事 story|小说 novel|书籍 book|电影 movie|播客 podcast
微信 wechat|飞书 feishu|钉钉 dingtalk|微博 weibo|知乎 zhihu|豆瓣 douban|抖音 douyin|小红书 xiaohongshu|推特 twitter|社交 social
帖子 post|周报 weekly report|提案 proposal|方案 plan|决策 decision|目标 goal|进度 progress|复盘 retrospective|迭代 sprint|工单 ticket
绩效 performance|薪酬 compensation|员工 employee|入职 onboarding|公司 company|行业 industry|创业 startup|融资 fundraising|渠道 channel
流量 traffic|排名 ranking|支付 payment|账单 billing|报销 expense|现金流 cash flow|贷款 loan|利率 interest rate|基金 fund|采购 procurement
供应商 vendor|物流 logistics|专利 patent|许可证 license|条款 terms|政策 policy|医疗 medical|药物 drug|基因 gene|蛋白质 protein`;

const ENGLISH = new Map(
  PAIRS.trim()
    .split(/[|\n]/)
    .map((pair) => pair.split(" "))
    .map(([chinese = "", ...english]) => [chinese, english]),
);
const KNOWN = new RegExp([...ENGLISH.keys()].sort((a, b) => b.length - a.length).join("|"), "g");

/** The known words in a run of Chinese, each with an English word for it. */
export function glossesOf(run: string): [chinese: string, english: string][] {
  return (run.match(KNOWN) ?? []).flatMap((chinese) =>
    (ENGLISH.get(chinese) ?? []).map((english): [string, string] => [chinese, english]),
  );
}
