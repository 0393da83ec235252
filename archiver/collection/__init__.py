"""A collection on disk: its layout, its WARCs and their indexes, and what it may show."""
