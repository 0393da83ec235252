"""How a crawl is doing, and what it is waiting for."""
