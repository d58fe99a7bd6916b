"""Addresses: how they are read, which are in scope, and the files that they are saved as."""
