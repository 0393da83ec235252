"""Renders pages in a browser whose every request is answered from the collection, through the frontier."""
