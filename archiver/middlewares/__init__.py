"""Adapters between Scrapy's middleware chains and the core.

Their methods are `async` even where they never wait, since Scrapy takes longer to wrap a plain result.
"""
