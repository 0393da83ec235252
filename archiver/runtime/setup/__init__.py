"""From arguments and settings to a session: the crawl's folder, store, seeds and scope."""
