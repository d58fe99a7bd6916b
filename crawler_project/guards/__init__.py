"""Guesses about a site: which link acts in the user's name, and which page asks for a login."""
