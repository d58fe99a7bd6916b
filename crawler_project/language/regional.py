"""The mainland and Taiwan often have different words for one thing: 软件 and 軟體."""

from functools import cache

from crawler_project.language import words

# Everyday pairs that OpenCC's tables lack, or give another sense. The mainland's comes first.
_PAIRS = """
软件包=套件 软件包=软体套件 数据包=封包 网关=闸道 网关=闸道器 防病毒=防毒 补丁=修补程式
补丁=修补档 用户=使用者 账户=帐号 账号=帐号 登录=登入 注销=登出 配置=组态 配置=设定
设置=设定 仓库=储存库 软件源=套件库 依赖=相依 内核=核心 进程=行程 进程=程序 分区=分割区
文件夹=资料夹 文件=档案 文档=文件 主页=首页 博客=部落格 垃圾邮件=垃圾信 邮箱=信箱 证书=凭证
密钥=金钥 口令=密码 带宽=频宽 域名=网域 协议=协定 端口=连接埠 端口=通讯埠 子网=子网路
局域网=区域网路 云计算=云端运算 在线=线上 链接=连结 笔记本电脑=笔电 笔记本=笔电 台式机=桌机
显卡=显示卡 网卡=网路卡 主板=主机板 摄像头=摄影机 充电宝=行动电源 移动=行动 智能=智慧
信息安全=资安 网络安全=资安 数据=资料 质量=品质 项目=专案 水平=水准 渠道=管道 营销=行销
初创=新创 招聘=征才 简历=履历 工资=薪资 养老金=退休金 通货膨胀=通膨 酒店=饭店 地铁=捷运
公交车=公车 出租车=计程车 自行车=脚踏车 摩托车=机车 快餐=速食 方便面=泡面 土豆=马铃薯
西红柿=番茄 菠萝=凤梨 猕猴桃=奇异果 三文鱼=鲑鱼 金枪鱼=鲔鱼 酸奶=优格 奶酪=起司
幼儿园=幼稚园 小学=国小 初中=国中 熊猫=猫熊 泥石流=土石流 塑料=塑胶 激光=雷射 航天=太空
宇航员=太空人 导弹=飞弹 概率=机率 乒乓球=桌球 台球=撞球 艾滋病=爱滋病 抑郁症=忧郁症
可持续=永续 知识产权=智慧财产权 悉尼=雪梨 新西兰=纽西兰
"""


@cache
def _glossary() -> dict[str, set[str]]:
    others: dict[str, set[str]] = {}
    for mainland, taiwan in (pair.split("=") for pair in _PAIRS.split()):
        others.setdefault(mainland, set()).add(taiwan)
        others.setdefault(taiwan, set()).add(mainland)
    return others


def other_words(word: str) -> set[str]:
    """For a folded word, in folded characters."""
    if len(word) < 2:
        return set()
    taiwan = words.converter("s2twp").convert(word)
    mainland = words.converter("tw2sp").convert(words.converter("s2tw").convert(word))
    return {words.fold(taiwan), words.fold(mainland), *_glossary().get(word, ())} - {word}


def segment(run: str) -> list[str]:
    """As `words.segment`, which knows the mainland's words, but with Taiwan's kept whole too."""
    parts: list[str] = []
    for part in words.segment(run):
        parts.append(part)
        for count in 3, 2:
            if len(parts) >= count and (joined := "".join(parts[-count:])) in _glossary():
                parts[-count:] = [joined]
    return parts
