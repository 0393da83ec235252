"""What a crawl's counts add up to: the summary, the list of domains and the metrics."""
