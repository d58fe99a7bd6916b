"""Reads bytes: their type, charset, links and text, and sitemaps and robots.txt."""
