"""One run of a crawl: its job, its parts, and how each fetch is read and recorded."""
