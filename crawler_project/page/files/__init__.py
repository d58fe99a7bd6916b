"""PDFs and office files."""
