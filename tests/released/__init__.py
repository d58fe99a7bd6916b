"""Half-done crawls as each release wrote them, in a folder for each format."""
