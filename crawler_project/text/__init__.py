"""A document as a person reads it: its main text, its sections and their Markdown."""
