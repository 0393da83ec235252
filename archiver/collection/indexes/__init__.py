"""What is derived from the WARCs, to find captures and their links."""
