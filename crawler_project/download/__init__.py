"""The network: HTTP, name resolution and the renderers."""
