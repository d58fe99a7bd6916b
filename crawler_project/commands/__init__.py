"""One module a command. Scrapy imports them all at start, so each imports its work late."""
