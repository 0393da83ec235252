"""The life of a worker's WARC: open, sealed, or recovered after a crash."""
