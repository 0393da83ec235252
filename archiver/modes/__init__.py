"""The kinds of crawl that do more than follow links from a seed list, one folder each."""
