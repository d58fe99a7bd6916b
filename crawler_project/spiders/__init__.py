"""A spider is a few lines that choose an order and a judge of relevance."""
