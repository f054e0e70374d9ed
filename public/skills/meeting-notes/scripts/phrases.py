"""The English and Chinese phrases that mark decisions, tasks, deadlines and open questions."""

import re


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_ADVERBS = r"(?:(?:also|just|then|still|definitely|quickly|please|go ahead and|try to|try and) )*"
#: Verbs that leave something to do after the meeting. "I'll be honest" and "I'll see you" do not.
_TASK = (
    rf"{_ADVERBS}(?!share (?:my|your|the) screen|do my best|take (?:that|it) as|get started|call it a)"
    r"(?:add|analy[sz]e|announce|approve|arrange|ask|assign|book|build|buy|call|cancel|change|chase|check"
    r"|circulate|clean|collect|compile|complete|confirm|contact|coordinate|create|delete|deliver|deploy"
    r"|design|do|document|draft|e-?mail|escalate|estimate|file|finali[sz]e|find|finish|fix|follow up|forward"
    r"|get|handle|have (?:it|that|them|the)|implement|inform|install|investigate|invite|lead"
    r"|let \w+(?: \w+)? know|look (?:into|at|for|up)|make|measure|meet|merge|message|migrate|move|notify|open"
    r"|order|organi[sz]e|own|pay|ping|plan|post|prepare|present|print|publish|pull|push|put|raise|reach out"
    r"|release|remind|remove|renew|reply|report|research|review|revise|rewrite|roll|run|schedule|send|set up"
    r"|share|ship|sign|sort|speak (?:to|with)|submit|sync|take|talk (?:to|with)|test|track|translate|update"
    r"|upgrade|upload|verify|work on|write)\b"
)
_WILL = r"(?:'ll| will| shall|(?:'m| am|'s| is| are) (?:going to|gonna)| needs? to| ha(?:ve|s) to)"
_TASK_ZH = (
    "(?:负责|跟进|整理|准备|完成|提交|更新|修复|修改|联系|确认|安排|处理|发(?![现生言])|写|测试|调研|评估|对接"
    "|通知|检查|排查|部署|上线|汇总|预订|起草|审核|同步|搞定|提供|输出|做)"
)
_GAP_ZH = "[^，。！？,不没]{0,20}?"

PROMISE = _any(
    rf"\bI{_WILL} {_TASK}",
    r"\b(?:I can|let me) (?:take (?:that|this|it|care)|handle|own|do (?:that|it)|follow up|look into|send)\b",
    r"\bI'm on it\b|\bleave (?:it|that) (?:to|with) me\b",
    rf"我(?:来|会|去|将|这边(?:来|会)?){_GAP_ZH}{_TASK_ZH}|我负责|交给我",
)
#: Counts as a promise only when the sentence also has a deadline.
DATED_PROMISE = _any(
    rf"\bI{_WILL} (?!be\b|see\b|not\b|never\b|miss\b)|\bI can {_TASK}",
    rf"我(?!们|觉得|认为|想|看|听){_GAP_ZH}{_TASK_ZH}",
)
REQUEST = _any(
    rf"\b(?:(?:can|could|would|will) you(?! pay| buy)|please|I need you to|I'd like you to) {_TASK}",
    rf"(?:请(?!问)|麻烦|你来|你去|你负责|能不能|你能|你把){_GAP_ZH}{_TASK_ZH}|你负责",
)
#: What follows a person's name when they are given a task.
AFTER_NAME = _any(
    rf"{_WILL} {_TASK}| (?:should|agreed to|volunteered to) {_TASK}| (?:owns|is responsible for) ",
    rf"(?:来|会|去|将|需要){_GAP_ZH}{_TASK_ZH}|负责(?!人|的)",
)
NAME_TO_TASK = re.compile(rf"@?([A-Z][\w'-]+(?: [A-Z][\w'-]+)?)(?: to| will) {_TASK}")
NAME_THEN_COLON = re.compile(r"@?([A-Z][\w'-]+(?: [A-Z][\w'-]+)?|[\u4e00-\u9fff]{2,4}?)(?:[:：]| [-–] |负责)")
NOT_A_NAME = _any(
    r"(?:we|i|you|he|she|they|it|th(?:is|at|ere|e \w+)|who|what|which|how|(?:some|every|no)(?:one|body)"
    r"|need|needs|want|have|going|remember|time|try|plan|happy|nice|good|just|and|but|so|[我你他她由].*)$"
)
UNOWNED = _any(
    rf"\b(?:someone|somebody)(?: needs to| has to| should| must) {_TASK}",
    rf"\bwe(?: still| also)?(?: need to| must) {_TASK}|\baction item (?:is|for|to)\b",
    rf"(?:需要|得)有人|我们还?需要{_GAP_ZH}{_TASK_ZH}",
)
DATED_UNOWNED = _any(rf"\b(?:we(?:{_WILL}| should)|let's) {_TASK}", rf"(?:需要|必须|务必){_GAP_ZH}{_TASK_ZH}")
#: A promise that points back at a task and adds no new one.
POINTS_BACK = _any(
    r"\b(?:do|take|handle|own|on|take care of|send|have|get|leave) (?:it|that|this|them)\b",
    r"我来(?:负责|处理|跟进|做)?[吧。，！]|交给我",
)
REFUSAL = _any(
    r"^(?:no|nope)\b(?! problem| worries)|\bI (?:can't|cannot|won't|don't have (?:the )?time)\b",
    "^不行|做不了|来不及|没时间|没空",
)
CONSENT = _any(
    r"^(?:sure|yes|yeah|yep|ok|okay|will do|of course|no problem|on it)\b", "^(?:好|可以|行|没问题|收到)"
)

DECISION = _any(
    r"(?<!what )\b(?:we|team|board|committee|everyone)(?:'ve| have| has)?(?: all| just| finally)? "
    r"(?:decided|agreed|approved|settled on|chose|voted)\b",
    r"\b(?:it's|it is|it was|that's|that is) (?:decided|agreed|settled|approved)\b",
    r"\b(?:let's|we'll|we will) (?:go|stick) (?:with|for)\b|\bwe(?:'re| are) (?:going|sticking) with\b",
    r"\b(?:the|our|final) decision is\b|\bmotion (?:carries|passes|passed|is carried)\b",
    "(?<![没未不再来能])决定(?!权|因素|性)|就这么定|定下来了|就定|敲定",
    "一致同意|达成一致|结论是|确定(?:用|采用|为)|那就(?:用|按|选)",
)
UNSETTLED = _any(
    r"\b(?:haven't|have not|hasn't|not yet|not|never) (?:yet |been |really )?(?:decided|agreed|settled)\b",
    r"\b(?:we|still) (?:need|have|have yet) to (?:decide|figure out)\b",
    r"\bopen (?:question|issue)\b",
    r"\bTBD\b|\bundecided\b|\bto be (?:decided|determined|confirmed)\b|\bstill (?:unclear|open)\b",
    "(?:还没有?|尚未|没有)(?:决定|定|确定|敲定|达成一致)|待定|待确认|再决定|再讨论",
)
NO_ANSWER = _any(
    r"\b(?:don't know|do not know|not sure|no idea|unclear|come back to (?:that|it|this)|park (?:that|it))\b",
    "不知道|不确定|不清楚|再说|再议",
)
SMALL_TALK = _any(
    r"\b(?:hear me|see my screen|how are you|any(?:thing| other)? (?:else|questions?)|make sense)\b",
    r", (?:right|okay|ok|yeah|\w+n't \w+)\?",
    "听得[到见]|听到吗|看得?到|还有(?:什么|其他|别的)",
)
HEDGE = _any(
    r"^(?:(?:and|but|so|well),? )?(?:if|unless|suppose|once|until|when)\b",
    r"\b(?:maybe|perhaps|might|whether|(?:don't|do not) think|not sure)\b",
    "如果|假如|要是|也许|可能|是否|已经|上周|昨天",
)
QUESTION = _any(r"[?？]\W*$", "[吗呢]$")

_MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
)
_ORDINAL = r"\d{1,2}(?:st|nd|rd|th)?"
_DAY = (
    r"(?:(?:next|this) )?(?:mon|tues|wednes|thurs|fri|satur|sun)day(?: (?:morning|afternoon|evening))?"
    r"|tomorrow(?: (?:morning|afternoon|evening))?|today|tonight|this (?:afternoon|evening)|eo[dwm]|cob"
    rf"|(?:the )?end of (?:the |this |next )?(?:day|week|month|quarter|year|sprint|q[1-4]|{_MONTH})"
    r"|(?:next|this) (?:week|month|quarter|sprint)|\d{4}-\d\d-\d\d"
    rf"|(?:{_MONTH}\.? {_ORDINAL}|(?:the )?{_ORDINAL} (?:of )?{_MONTH})(?:,? \d{{4}})?"
)
_HOUR = r"(?:noon|\d{1,2}(?::\d\d)? ?[ap]m)"
_DAY_ZH = (
    r"(?:[本这下]个?)?(?:周|星期|礼拜)[一二三四五六日天]|今天|今晚|明天|明早|后天|(?:[本这下]个?)?月底|年底|[本这下]周"
    r"|[\d一二三四五六七八九十]{1,2} ?月 ?[\d一二三四五六七八九十]{1,3} ?[日号]"
    r"|[\d一两三四五]{1,2}(?:天|周)内"
)
#: In order of trust: "by Friday" is a deadline even when the sentence names another day first.
DEADLINES = [
    _any(
        rf"\b(?:by|before|due|until|no later than) (?:{_HOUR} (?:on )?)?(?:{_DAY}|{_HOUR}|{_MONTH}"
        r"|the \d{1,2}(?:st|nd|rd|th)|\d{1,2}/\d{1,2}(?:/\d{2,4})?|(?:the |our )?next meeting)\b(?!'s)",
        r"\b(?:within|in) (?:\d+|a|one|two|three|four|five|a couple of) (?:hour|day|week)s?\b",
        rf"(?:{_DAY_ZH})(?:上午|中午|下午|晚上|下班)?(?:之前|以前|前(?!端)|内)",
    ),
    _any(
        rf"(?<!last )(?<!from )(?<!about )(?<!for )(?<!to )\b(?:{_DAY})\b(?!'s)",
        rf"(?<!上)(?:{_DAY_ZH})(?:上午|中午|下午|晚上)?(?!的)",
    ),
]
