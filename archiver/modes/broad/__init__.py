"""A broad crawl that starts from the ranks of an earlier one."""
