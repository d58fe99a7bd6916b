"""Downloader middlewares, and the spider middleware in `pages`."""
