"""Hands a crawl to other tools. Each format streams, one page at a time."""

FORMATS = ("warc", "markdown", "chunks", "jsonl", "csv", "graphml", "site")
EXTENSIONS = {".warc": "warc", ".warc.gz": "warc", ".csv": "csv", ".graphml": "graphml"}
EXTENSIONS |= dict.fromkeys([".jsonl", ".ndjson", ".jl"], "jsonl")
LISTING_EVERY_PAGE = ("jsonl", "csv")  # a page that cannot be read keeps its line in these
