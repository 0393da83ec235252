"""One run of a crawl, from its options to its summary."""
