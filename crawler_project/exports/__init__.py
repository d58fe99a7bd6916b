"""Hands a crawl to other tools. Each format streams, one page at a time."""

FORMATS = ("warc", "markdown", "chunks", "csv", "graphml")
