"""The files of a search index."""
