"""Tells a bot check or a maintenance notice from the page whose place it has taken.

A notice that the page's own subject is closed is a real change, so the words must name the site.
"""

import re

from crawler_project.page.article import all_text, wording
from crawler_project.page.document import Document

SHORT = 1500  # characters of main text
KEPT = 0.5  # of the page's words; with that many left, a notice has only been added to it
MAX_BYTES = 2 << 20

_BOT_CHECK = (
    r"requested URL was rejected|^pardon our interruption|"
    r"(?:not|you were) a (?:ro)?bot\b|are you (?:a )?(?:human|robot)|"
    r"(?:verify|confirm|prove)\w* (?:that )?you(?: are|.re) "
    r"(?:a )?human|checking (?:if the site|your browser)|human verification|unusual traffic|"
    r"(?:complete|solve|enter) (?:the|this) (?:captcha|security check|characters)|^just a moment|"
    r"enable javascript and cookies|^(?:captcha|security check|access denied|"
    r"too many requests)\W*$|"
    r"人[机機][验驗][证證]|^安全[验驗][证證]|完成.{0,4}[验驗][证證]|[访訪][问問](?:[过過][于於])?[频頻]繁|"
    r"不是[机機]器人|[输輸]入.{0,4}[验驗][证證][码碼].{0,6}(?:[继繼][续續]|[访訪][问問])"
)
_MAINTENANCE = (
    r"(?:site|page|\bwe|(?:^|\b(?:the|this|our) )(?:service|server|system))"
    r"(?: is| are|.re)? (?:\w+ly )?"
    r"(?:down for|under(?:going)?|offline for|performing|doing|"
    r"unavailable (?:due to|for)) (?:\w+ ){0,2}maintenance|"
    r"^(?:(?:site )?under |down for |scheduled |site )?maintenance(?: mode)?\W*$|"
    r"briefly unavailable|^we.ll be (?:right back|back (?:soon|shortly))|"
    r"(?:site|^service) (?:is )?(?:temporarily )?unavailable|error establishing a database|"
    r"^(?:50[0234] )?(?:bad gateway|gateway time-?out|internal server error)$|"
    r"(?:[网網]站|站[点點]|(?:^|(?<=[\W本，]))(?:系[统統]|服[务務]器))(?:正在)?(?:[进進]行)?"
    r"(?:[维維][护護]|升[级級])|^[维維][护護]中"
)
_SAYS_SO = re.compile(f"{_BOT_CHECK}|{_MAINTENANCE}", re.IGNORECASE | re.MULTILINE)
# The page itself announces work that is still to come.
_IS_AHEAD = re.compile(
    r"[将將][于於在]|[计計][划劃][于於]|will be (?:down|offline|unavailable)"
).search
_SETS_A_COOKIE_AND_RELOADS = re.compile(rb"(?s)document\.cookie\s*=.*location").search
_WIDGET = ".g-recaptcha, .h-captcha, .cf-turnstile, iframe[src*=captcha], #challenge-form"
_WORD = re.compile(r"[a-z0-9]+|[^\W\x00-\x7f]{1,2}")


def stands_in_for(answer: Document, page: Document) -> bool:
    if not is_an_interstitial(answer):
        return False
    if is_an_interstitial(page) and page.title == answer.title:
        return False  # that is what this page is about, as a status page's is
    before = set(_WORD.findall((wording(page) or "").lower()))
    kept = before.intersection(_WORD.findall(all_text(answer).lower()))
    return len(kept) <= KEPT * len(before)


def is_an_interstitial(document: Document) -> bool:
    if not document.is_html or len(document.body) > MAX_BYTES:
        return False
    text = wording(document) or ""
    if len(text) >= SHORT or _IS_AHEAD(text):
        return False
    if not all_text(document).strip() and _SETS_A_COOKIE_AND_RELOADS(document.body[: SHORT * 10]):
        return True
    return bool(_SAYS_SO.search(text) or document.tree.css_first(_WIDGET))
