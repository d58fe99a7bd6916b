"""What a crawl keeps: its tables and its folder. All SQL is here."""
