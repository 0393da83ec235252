"""From arguments and settings to a CrawlSetup: the crawl's folder, store, seeds and scope."""
