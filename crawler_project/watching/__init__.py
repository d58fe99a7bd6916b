"""Refreshes a crawl again and again, and tells the user what has changed."""
