"""Search over a crawl: text analysis, the index, queries and snippets."""
