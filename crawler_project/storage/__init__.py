"""What a crawl keeps: its database, its files and its queue."""
