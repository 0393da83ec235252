"""What a page is to a visitor: a placeholder, a wall, or a choice such as a language."""
