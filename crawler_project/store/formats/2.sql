-- Format 1 kept a spider's forms after it had sent them. The next run erases those.
INSERT INTO meta SELECT 'unsorted_requests', 'true' FROM requests LIMIT 1;

-- What the guards have learnt of each host, and the phrases that its latest pages brought
CREATE TABLE learning (host INTEGER PRIMARY KEY, state TEXT NOT NULL);
CREATE TABLE phrases (
    host INTEGER NOT NULL, slot INTEGER NOT NULL, keys BLOB NOT NULL, PRIMARY KEY (host, slot)
);
-- What the latest refresh found, with the page as it was before
CREATE TABLE changes (
    id BIGINT PRIMARY KEY, change TEXT NOT NULL, title TEXT NOT NULL, headers TEXT, body BLOB
);
-- What a worker has found for a host that is not its own
CREATE TABLE inbox (id INTEGER PRIMARY KEY, host INTEGER NOT NULL, letter TEXT NOT NULL);
