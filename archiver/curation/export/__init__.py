"""Packages captures for delivery: WACZ for replay, BagIt for preservation."""
