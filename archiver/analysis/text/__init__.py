"""The title, main text and language of what is archived."""
