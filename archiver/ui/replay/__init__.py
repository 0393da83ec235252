"""Archived pages, on an origin of their own, as far as the visitor may see them."""
