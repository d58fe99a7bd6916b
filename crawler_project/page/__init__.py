"""Bytes to a reading: a page's type, links, main text, sections and Markdown."""
