"""Finds pages in one collection or in all, as far as the visitor may see them."""
