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
评论 comment|课程 course|学习 learn|考试 exam|游戏 game|音乐 music|健康 health|单位 unit|日期 date|时区 timezone`;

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
