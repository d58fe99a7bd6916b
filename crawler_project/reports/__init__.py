"""What a crawl holds, as typed values."""
