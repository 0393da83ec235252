"""What a crawl's counts add up to: the summary and the metrics."""
