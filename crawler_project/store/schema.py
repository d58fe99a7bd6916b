"""The tables, and their format's number."""

from crawler_project.errors import DowserError

FORMAT = 1

SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE hosts (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, trusted INTEGER NOT NULL DEFAULT 0,
    ready_at DOUBLE PRECISION NOT NULL DEFAULT 0, problem TEXT, worker TEXT
);
CREATE TABLE urls (
    id INTEGER PRIMARY KEY, url TEXT NOT NULL, host INTEGER NOT NULL, state INTEGER NOT NULL,
    depth INTEGER NOT NULL, parent INTEGER, via INTEGER NOT NULL,
    boost DOUBLE PRECISION NOT NULL DEFAULT 0, score DOUBLE PRECISION NOT NULL,
    weight DOUBLE PRECISION NOT NULL, memo TEXT, reason TEXT, detail TEXT, target INTEGER,
    hops INTEGER NOT NULL DEFAULT 0, bounces INTEGER NOT NULL DEFAULT 0, turn INTEGER,
    was INTEGER, custom INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX queue ON urls (host, boost DESC, score DESC, id) WHERE state = 0;
CREATE INDEX active ON urls (host) WHERE state = 1;
CREATE INDEX seeds ON urls (id) WHERE via = 0;
CREATE TABLE pages (
    id INTEGER PRIMARY KEY, held INTEGER NOT NULL, status INTEGER NOT NULL, title TEXT NOT NULL,
    content_type TEXT NOT NULL, charset TEXT, bytes BIGINT NOT NULL, sha256 TEXT NOT NULL,
    file TEXT NOT NULL, fetched_at TEXT NOT NULL, score DOUBLE PRECISION NOT NULL,
    relevance DOUBLE PRECISION, canonical TEXT, noindex INTEGER NOT NULL,
    headers TEXT NOT NULL, fields TEXT NOT NULL
);
CREATE INDEX held ON pages (relevance, bytes) WHERE held = 1;
CREATE TABLE links (
    id INTEGER PRIMARY KEY, followed INTEGER NOT NULL,
    targets BLOB NOT NULL, kinds BLOB NOT NULL, anchors TEXT NOT NULL
);
CREATE TABLE bodies (id INTEGER PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE requests (id INTEGER PRIMARY KEY, request BLOB NOT NULL);
CREATE TABLE lessons (id INTEGER PRIMARY KEY, lesson BLOB NOT NULL);
"""
TABLES = ("meta", "hosts", "urls", "pages", "links", "bodies", "requests", "lessons")


def check_format(found: int, where: object) -> None:
    if found > FORMAT:
        raise DowserError(
            f"{where} was written by a newer Dowser (format {found}; this one reads {FORMAT}). "
            "Upgrade Dowser to open it."
        )
