"""Fetches a model, and turns text into vectors."""
