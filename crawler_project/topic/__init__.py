"""The topic learner: what it reads from a page, what it remembers, and how it scores."""
