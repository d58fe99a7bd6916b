"""Plain Python: no Scrapy, no database and no network."""
