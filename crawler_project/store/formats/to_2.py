"""From format 1 to format 2."""

import json
import pickle
from typing import Any

from crawler_project.store.database import Database
from crawler_project.store.request_fields import is_secret, plain_data_in

_NEW_TABLES = (
    "learning (host INTEGER, state TEXT)",
    "phrases (host INTEGER, slot INTEGER, keys BYTEA)",
    "changes (id INTEGER, change TEXT, title TEXT, headers TEXT, body BYTEA)",
    "inbox (id INTEGER, host INTEGER, letter TEXT)",
)
_LIMITS = ("URLLENGTH_LIMIT", "URL_MAX_SEGMENTS", "DEPTH_PRIORITY")
_GUARDS = """ROBOTSTXT_OBEY CRAWL_DELAY_MAX ALLOW_PRIVATE_ADDRESSES TRAP_PATIENCE
TRACKING_PARAMETERS DOWNLOAD_MAXSIZE DOWNLOAD_TIMEOUT PATTERN_TIMEOUT""".split()
_NEW_GUARDS = [True, False]  # ROBOTS_META_OBEY and ALLOW_ACTION_LINKS
_ASSUMED = (
    "This crawl is from an older Dowser. Its folder knows its order, scope, budget, limits "
    "and guards. For the rest it takes the defaults: a delay of 1 second, no sitemaps, no "
    "rendering, no login and no other settings. Add any of those that it had."
)
_IS_A_COPY = " It is a copy from PostgreSQL. Without --store it goes on here, by itself."
_ACTIVE, _SENT, _SECRET = 1, 2, 3


def migrate(db: Database) -> None:
    for table in _NEW_TABLES:
        db.run(f"CREATE TABLE {table}")
    notes = {key: json.loads(value) for key, value in db.run("SELECT key, value FROM meta")}
    changed = {"command": _command(notes)}
    if notes.get("rules"):
        changed["rules"] = notes["rules"] | {"guards": notes["rules"]["guards"] + _NEW_GUARDS}
    if notes.get("stopped") == "unreachable" and notes.get("refresh"):
        _end_round(db)  # it was left open when a host was down
        changed["refresh"] = notes["refresh"] | {"running": False}
    for key, value in changed.items():
        db.run("DELETE FROM meta WHERE key = ?", (key,))
        db.run("INSERT INTO meta VALUES (?, ?)", (key, json.dumps(value)))
    _erase_sent_forms(db)


def _command(notes: dict[str, Any]) -> dict[str, Any]:
    """Format 1 did not remember its command, but its notes tell much of it."""
    identity = notes.get("identity", {})
    given = {name: value for name, value in identity.items() if value != "the sample site"}
    given["max_pages"] = notes.get("max_pages") or "none"
    settings = dict(notes.get("order_settings", {}))
    if notes.get("rules"):
        depth, given["allow"], given["deny"], given["images"], *limits = notes["rules"]["admission"]
        given["max_depth"] = "none" if depth is None else depth
        settings |= dict(zip(_LIMITS, limits, strict=False))
        settings |= dict(zip(_GUARDS, notes["rules"]["guards"], strict=False))
    return {
        "spider": given.pop("spider", "ranked"),
        "arguments": {name: str(value) for name, value in given.items() if value is not None},
        "settings": {name: _as_typed(value) for name, value in settings.items()},
        "withheld": [],
        "remark": _ASSUMED + _IS_A_COPY if notes.get("copy_of") else _ASSUMED,
    }


def _as_typed(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else json.dumps(value)


def _end_round(db: Database) -> None:
    db.run("UPDATE urls SET state = was, was = NULL, boost = 0 WHERE was IS NOT NULL")


def _erase_sent_forms(db: Database) -> None:
    """Format 1 kept a spider's forms and logins after it had sent them."""
    sql = "SELECT u.id, url, coalesce(was, state), request FROM requests r JOIN urls u USING (id)"
    for id_, url, state, request in db.run(sql):
        if not _is_a_form(url, request):
            continue
        if state > _ACTIVE:
            db.run("DELETE FROM requests WHERE id = ?", (id_,))
            sql = "UPDATE urls SET custom = ?, state = ?, was = NULL WHERE id = ?"
            db.run(sql, (_SENT if "#" in url else 0, state, id_))
        else:
            db.run("UPDATE urls SET custom = ? WHERE id = ?", (_SECRET, id_))


def _is_a_form(url: str, request: bytes) -> bool:
    try:
        fields = plain_data_in(request)
    except pickle.UnpicklingError:  # it has objects in it, so only its address can tell
        return "#" in url
    return isinstance(fields, dict) and is_secret(fields)
