CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE hosts (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, trusted INTEGER NOT NULL DEFAULT 0,
    ready_at DOUBLE PRECISION NOT NULL DEFAULT 0, problem TEXT
);

-- The queue. The class Node explains its columns.
CREATE TABLE urls (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL, host INTEGER NOT NULL, state INTEGER NOT NULL,
    depth INTEGER NOT NULL, parent INTEGER, via INTEGER NOT NULL, role INTEGER NOT NULL DEFAULT 0,
    priority_class INTEGER NOT NULL DEFAULT 0, priority DOUBLE PRECISION NOT NULL DEFAULT 0,
    score DOUBLE PRECISION NOT NULL, weight DOUBLE PRECISION NOT NULL, memo TEXT,
    reason TEXT, detail TEXT, result INTEGER NOT NULL DEFAULT 0, fetches INTEGER NOT NULL DEFAULT 0,
    target INTEGER, hops INTEGER NOT NULL DEFAULT 0, bounces INTEGER NOT NULL DEFAULT 0,
    turn INTEGER, request INTEGER NOT NULL DEFAULT 0, embedded INTEGER NOT NULL DEFAULT 0,
    trail TEXT, is_new INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX queue ON urls (host, priority_class DESC, priority DESC, score DESC, id)
    WHERE state = 0;
CREATE INDEX active ON urls (host) WHERE state = 1;
CREATE INDEX seeds ON urls (id) WHERE via = 0;
CREATE TABLE requests (id INTEGER PRIMARY KEY, request BLOB NOT NULL);

-- Every answer. Rows are only added.
CREATE TABLE fetches (
    url_id INTEGER NOT NULL, number INTEGER NOT NULL, fetched_at TEXT NOT NULL,
    status INTEGER NOT NULL DEFAULT 0, reason TEXT, detail TEXT, sha256 TEXT NOT NULL DEFAULT '',
    bytes BIGINT NOT NULL DEFAULT 0, rendered INTEGER NOT NULL DEFAULT 0,
    headers TEXT NOT NULL DEFAULT '[]', is_private INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (url_id, number)
);
-- Each version's body, unless it is a file under pages/. The key has the URL in it, so that
-- one worker alone writes a row.
CREATE TABLE bodies (
    url_id INTEGER NOT NULL, sha256 TEXT NOT NULL, encoding TEXT NOT NULL, body BLOB NOT NULL,
    PRIMARY KEY (url_id, sha256)
);
-- One row for each version of a page, under the number of its fetch
CREATE TABLE readings (
    url_id INTEGER NOT NULL, number INTEGER NOT NULL, since TEXT NOT NULL, title TEXT NOT NULL,
    content_type TEXT NOT NULL, charset TEXT, canonical TEXT, noindex INTEGER NOT NULL,
    is_login_page INTEGER NOT NULL, cut_by TEXT, fields TEXT NOT NULL, PRIMARY KEY (url_id, number)
);
-- The links of each URL's latest reading
CREATE TABLE links (
    id INTEGER PRIMARY KEY, followed INTEGER NOT NULL,
    targets BLOB NOT NULL, roles BLOB NOT NULL, anchors TEXT NOT NULL, spellings TEXT
);
-- With assets or in a check: what each page or resource refers to, as of the fetch of that number.
-- An asset's body is in `bodies`.
CREATE TABLE referrals (
    id INTEGER PRIMARY KEY, number INTEGER NOT NULL,
    targets BLOB NOT NULL, mentions BLOB NOT NULL, anchors BLOB NOT NULL
);

-- Derived: each URL's latest version, and the verdict on it
CREATE TABLE pages (
    id INTEGER PRIMARY KEY, number INTEGER NOT NULL, file TEXT NOT NULL,
    score DOUBLE PRECISION NOT NULL, relevance DOUBLE PRECISION, is_listed INTEGER NOT NULL,
    is_view INTEGER NOT NULL
);
CREATE INDEX unlisted ON pages (relevance) WHERE is_listed = 0;
-- Each refresh, and what it found. A change's time tells which versions it lies between.
CREATE TABLE refreshes (
    number INTEGER PRIMARY KEY, started_at TEXT NOT NULL, selectors TEXT NOT NULL, report TEXT
);
CREATE TABLE changes (
    refresh INTEGER NOT NULL, id INTEGER NOT NULL, change TEXT NOT NULL, title TEXT NOT NULL,
    found_at TEXT NOT NULL, PRIMARY KEY (refresh, id, change)
);

-- What the topic learner has taken from each page
CREATE TABLE observations (id INTEGER PRIMARY KEY, observation BLOB NOT NULL);
-- What a page's relevance is computed from: the learner's estimate, and the page's words
CREATE TABLE profiles (
    id INTEGER PRIMARY KEY, estimate DOUBLE PRECISION NOT NULL, profile BLOB NOT NULL
);
-- The user's own verdicts
CREATE TABLE marks (id INTEGER PRIMARY KEY, is_relevant INTEGER NOT NULL, marked_at TEXT NOT NULL);
-- What the guards have learnt of each host, and the hashes of what its latest pages showed
CREATE TABLE learning (host INTEGER PRIMARY KEY, state TEXT NOT NULL);
CREATE TABLE seen (
    host INTEGER NOT NULL, slot INTEGER NOT NULL, keys BLOB NOT NULL, PRIMARY KEY (host, slot)
);
-- What a worker has found for a host that is not its own
CREATE TABLE inbox (id INTEGER PRIMARY KEY, host INTEGER NOT NULL, message TEXT NOT NULL);
