"""Hides pages and shows them again, through each collection's own takedown list."""
