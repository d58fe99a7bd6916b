"""Fetches a model, and turns text into vectors."""

# What `model` may be beside "words", each an extra too, and the setting that says which it is.
SETTINGS = {"embeddings": "EMBEDDINGS_MODEL", "multilingual": "MULTILINGUAL_MODEL"}
MODELS = ("words", *SETTINGS)
