"""Guesses about a site: which URL is junk, which link acts, and which page asks for a login."""
