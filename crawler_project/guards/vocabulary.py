"""The words by which a link gives away what it does. Each pattern reads the output of `words`."""

import re

from crawler_project.guards.phrases import any_of

# What an application acts on. After any other noun, a verb may begin a title: "Remove stains".
THING = (
    any_of("""
    account address all article attachment avatar basket booking bookmark cache cart category
    comment contact customer data doc document draft entr(?:y|ie) event everything favou?rite file
    folder friend from_cart group history id image invoice item link list member message msg news
    note notification order page photo picture post product profile project record reply row section
    selected session special subscription tag task thread ticket todo topic user
""")
    + "s?"
)
_FILLER = any_of(
    "ajax admin do my this (?<!^)the it now from up down source confirm permanently yes"
)

# Folders in which a verb is a page's subject
MANUAL = re.compile(
    any_of("""
        commands docs? documentation faqs? glossary guides? handbook help how_?tos? kb
        knowledge_?base man manuals? ref reference support tags? tutorials?
    """)
)
EDITORIAL = re.compile(any_of(r"articles? blogs? news posts? questions wiki (?:19|20)\d\d"))
PERSONAL = re.compile(any_of("accounts? admin dashboard manage me my profile settings"))
# Parameters whose value is a page's subject, and those whose value is what was searched for
SUBJECT = re.compile(any_of("box folder id label mailbox name slug title topic"))
SEARCH = re.compile(any_of("highlight keywords? kw q query s search tags? term wd"))

_LEAVE = any_of("""
    (?:log|sign)_?(?:me_)?(?:out|off) (?:安全)?退出(?:登[录錄入陆]|系[统統]|[账帳帐][号號户戶])?
    (?:注销|註銷)(?:登[录錄入]|[账帳帐][号號户戶])? 登出 tuichu zhuxiao
    login_?out abmelden ausloggen
    (?:se_)?d[eé]connecter d[eé]connexion cerrar_sesi[oó]n uitloggen выйти ログアウト 로그아웃
""")
_END = any_of("quit exit destroy end close kill leave terminate")
# Up to two words may stand beside it, or be joined to it: userlogout, Special:UserLogout.
ADDRESS_LOGS_OUT = re.compile(
    rf"(?:\w+ ){{0,3}}(?:[a-z]{{2,10}}(?<!b)(?<!cata)(?<!dia)(?<!ana)(?<!de)(?<!back))?{_LEAVE}"
    rf"(?:user|all|page|action|servlet|\d+)?(?: \w+){{0,2}}"
)
ONLY_LOGS_OUT = re.compile(rf"(?:(?:{THING}|{_FILLER}) ?)*{_LEAVE}(?: ?(?:{THING}|{_FILLER}))*")
ENDS_SESSION = re.compile(
    rf"(?:account|auth|login|member|session|user)s? {_END}|{_END} ?(?:my |this |the )?session"
)
ANCHOR_LOGS_OUT = re.compile(rf"(?:\w+ ){{0,3}}{_LEAVE}(?: \w+){{0,2}}")
ANCHOR_LOGS_OUT_OF = re.compile(rf"(?:click here to )?{_LEAVE} (?:of|from|as|everywhere)\b.*")

_DESTROY = any_of("""
    delete remove destroy erase purge revoke expunge undeploy wipe_?out shanchu
    l(?:ö|oe)schen entfernen supprimer eliminar
    borrar excluir verwijderen удалить 削除 삭제
""")
_DESTROY_IN_CHINESE = (
    "(?:[确確][认認定]|永久|[彻徹]底|批量)?(?:[删刪]除|移除|清[空除]|[放移][入至到]回收站)"
)
# These mean other things too, as in Del Mar and drop shipping.
_MAY_DESTROY = any_of("del drop rm trash wipe discard unlink")
_NOT_AN_ENDING = r"(?!(?:d|s|r|rs|ed|er|ers|ing|able)\b)"
DESTROYS = re.compile(
    rf"(?:{_FILLER} )?{_DESTROY}{_NOT_AN_ENDING}\w*(?: \w+){{0,3}}|(?:\w+ ){{0,2}}\w*{_DESTROY}|"
    rf"\w+ {_DESTROY} \w+|(?:del|rm) \w+|\w+ del|{_DESTROY_IN_CHINESE}\w{{0,5}}"
)
ONLY_DESTROYS = re.compile(
    rf"(?:(?:{THING}|{_FILLER}) ?)*(?:{_DESTROY}|{_MAY_DESTROY})(?: ?(?:{THING}|{_FILLER}))*|"
    rf"{_DESTROY_IN_CHINESE}(?:(?:我的|此|本|该|該)\w{{1,4}})?"
)
BEGINS_TO_DESTROY = re.compile(
    rf"(?:{_FILLER} )?(?:{_DESTROY}|unsubscribe|cancel)(?: \w+){{1,3}}|"
    rf"{_DESTROY_IN_CHINESE}\w{{1,5}}"
)
BIN_OR_CROSS = re.compile(r"\W*[×✕✖✗✘❌🗑]\W*|\[[xX]\]")

# These act only if they have an object: /wiki/Watch is a page, and /wiki/Lava/watch is not.
_VERB = any_of(r"""
    (?:un)?(?:watch|subscribe|follow|like|star|lock|publish|block|ban|friend|favou?rite)
    add_?(?:to_?)?(?:cart|basket|bag|wish_?list) (?:cart|basket)_?add buy checkout (?:up|down)?vote
    edit approve reject accept decline revert rollback undo restore reset cancel rename move toggle
    complete mark_?(?:\w+_){0,2}(?:as_)?(?:read|spam|done|paid) (?:de)?activate disable enable clear
    empty pause suspend reorder set_?status switch_user
""")
_VERB_IN_CHINESE = any_of("""
    [编編][辑輯] 修改 取消 [关關]注 [监監][视視] [订訂][阅閱] 退[订訂] 收藏 [点點][赞讚] 按讚 投票
    加入[购購]物[车車] [购購][买買] 回退 撤[销銷] [标標][记記][为為]
    [确確][认認]收[货貨] [禁启啟停]用
    [上下]架 [审審]核通[过過] [驳駁]回 [签簽]到 置[顶頂] [冻凍][结結] 封禁 更新[缓緩]存
""")
ACTS = re.compile(rf"(?:{THING} )?{_VERB}(?: ?{THING})?")
NOUN = re.compile(any_of("block complete like lock star watch"))
# These are nouns too, and act only just after a number: /tasks/5/archive.
ACTS_ON_A_NUMBER = re.compile(
    any_of("""
        (?:un)?(?:archive|pin|hide|flag|assign) bump close confirm demote deploy done duplicate join
        leave make_\\w+ pay promote refund reopen resend restart resume retry run spam start sticky
        stop void
    """)
)
# These need no object.
ALWAYS_ACTS = re.compile(
    any_of("""
        (?:clear|flush)_?(?:the_)?caches? flush mark_?(?:all_)?(?:as_)?read read_all opt_?out reboot
        impersonate power_?off shut_?down regenerate(?:_\\w+){0,2} turn_(?:on|off)(?:_\\w+){1,2}
        (?:build|run)_now report_spam
    """)
)
ANCHOR_ACTS = re.compile(
    rf"{_VERB}(?: (?:{THING}|{_FILLER}|\d+))*|(?:add|mark) .*\b(?:cart|basket|as \w+)|"
    rf"(?:立即)?{_VERB_IN_CHINESE}\w{{0,5}}"
)
ANCHOR_ACTS_ON_MINE = re.compile(
    rf"{_VERB} (?:my|this) {THING}|{_VERB_IN_CHINESE}(?:我的|此|本)\w{{1,4}}"
)

TOKEN = re.compile(r"(?<!page )(?<!next )tok(?:en)?$|nonce|[cx]srf")
SECRET = re.compile(r"key$|secret|sig(?:nature)?$|auth(?!or)|formhash")

SUBMITS = re.compile(
    r"(?:submit|send|save|post|publish|confirm|accept|agree|apply|buy|order|pay|book|check ?out|"
    r"add|create|mark|clear|reset|donate|sign|register|subscribe|follow|like|vote|share)\b.*|"
    r".*(?:提交|[发發]送|保存|[储儲]存|[确確][认認定]|同意|[购購][买買]|下[单單]|支付|付款|[订訂][阅閱]|"
    r"[删刪]除|清[空除]|[注註]册|加入|"
    r"löschen|entfernen|supprimer|effacer|elimin|borrar|excluir|apagar|cancell?a|verwijder|"
    r"usuń|удали|削除|삭제).*"
)
