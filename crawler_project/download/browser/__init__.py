"""Renders in Chromium. The browser has no network of its own: the crawler fetches for it."""
