"""How the text of a page changed between two captures."""
