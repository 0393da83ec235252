"""A crawl as it is stored, and the verdict on each of its seeds."""
