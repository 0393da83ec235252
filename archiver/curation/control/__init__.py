"""`archiver control`: a command is checked as a request, sent through the crawl's store, and shown."""
