"""The page's labels in English and Chinese."""

from collections.abc import Callable, Iterable

from crawler_project.content.words import converter

_CHINESE = {
    "Search": "搜索",
    "Overview": "概览",
    "Search the crawl": "搜索抓取的网页",
    "Type some words to search for.": "请输入要搜索的词语。",
    "{} pages are ready to search.": "共有 {} 个网页可供搜索。",
    "an exact phrase": "完整的短语",
    "without a word": "排除某个词",
    "on one site": "限定某个网站",
    "1 page found": "找到 1 个网页",
    "{} pages found": "找到 {} 个网页",
    "No page matches. Try fewer or other words.": "没有匹配的网页。请减少或更换关键词。",
    "Nothing matches “{}”.": "没有找到“{}”。",
    "Showing words that start with it: {}": "已改为搜索以它开头的词：{}",
    "Showing results for {}": "已改为搜索：{}",
    "These pages have only some of the words": "以下网页只包含部分关键词",
    "Saved copy": "网页快照",
    "Why it was fetched": "抓取原因",
    "Result pages": "结果分页",
    "Previous": "上一页",
    "Next": "下一页",
    "Page {} of {}": "第 {} 页，共 {} 页",
    "This is the copy saved on {} of": "这是 {} 保存的快照，原网页：",
    "That did not work": "出错了",
    "Progress": "进度",
    "{} of a budget of {} pages fetched": "已抓取 {} 个网页，预算 {} 个",
    "{} pages fetched": "已抓取 {} 个网页",
    "running": "正在抓取",
    "finished": "已完成",
    "budget": "已用完预算",
    "interrupted": "已中断",
    "killed": "已终止",
    "unreachable": "网站无响应",
    "error": "因出错而停止",
    "saved": "已保存",
    "queued": "排队中",
    "failed": "失败",
    "refused": "已拒绝",
    "redirected": "已重定向",
    "not relevant": "不相关",
    "read": "已读取",
    "Hosts": "主机",
    "Host": "主机",
    "Failures": "失败原因",
    "Refusals": "拒绝原因",
    "Read in part": "仅读取了一部分",
    "Could not be indexed": "无法建立索引",
    "None.": "无。",
    "Top pages": "最重要的网页",
    "Page": "网页",
    "PageRank (median 1)": "PageRank（中位数为 1）",
    "Explain a URL": "查询某个网址",
    "Explain": "查询",
    "Never seen: no fetched page links to this URL.": "没有任何已抓取的网页链接到此网址。",
    "Near matches": "相近的网址",
    "State": "状态",
    "Reason": "原因",
    "Detail": "详情",
    "Lifted by": "解除方法",
    "Redirects to": "重定向到",
    "Relevance": "相关度",
    "Depth": "深度",
    "Score": "得分",
    "Path from the seed": "从种子网址出发的路径",
    "Backlinks": "反向链接",
    "Anchor text": "链接文字",
}


def choose_language(preferred: Iterable[str]) -> str:
    for tag in map(str.lower, preferred):
        if tag.startswith("zh"):
            return "zh-Hant" if tag.endswith(("tw", "hk", "mo", "hant")) else "zh-Hans"
        if tag.startswith("en"):
            break
    return "en"


def translator(language: str) -> Callable[..., str]:
    def say(label: str, *values: object) -> str:
        if language != "en":
            label = _CHINESE.get(label, label)
        if language == "zh-Hant":
            label = converter("s2twp").convert(label)
        return label.format(*values) if values else label

    return say
