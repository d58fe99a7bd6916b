"""A check needs only the status of most files, so it hangs up on a large one."""

from crawler_project.model import Node, Role, Via
from crawler_project.page import media

SMALL_FILE = 256 << 10  # bytes; it costs less to read this much than to connect again
LARGE_TEXT = 16 << 20


def worth_reading(node: Node, content_type: str) -> int | None:
    """This gives the largest body that a check reads, or None if it reads this one whole."""
    if node.role not in (Role.PAGE, Role.PROBE) or node.via == Via.SEED:
        return None
    kind = media.media_type(content_type, b"")
    if node.is_page:
        return None if media.is_text(kind) else SMALL_FILE
    may_refer_or_have_anchors = kind in (*media.HTML, media.CSS) or media.is_script(kind)
    return LARGE_TEXT if may_refer_or_have_anchors else SMALL_FILE
