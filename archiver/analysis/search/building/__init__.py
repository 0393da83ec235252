"""Adds sealed WARCs to a search index."""
