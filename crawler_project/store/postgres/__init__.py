"""A crawl that several workers share: one PostgreSQL schema, with the tables of a local crawl."""
