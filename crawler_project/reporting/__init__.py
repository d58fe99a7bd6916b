"""What a person reads: progress, summaries and explanations."""
