CREATE UNIQUE INDEX by_key ON urls (key);
