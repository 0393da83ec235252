"""A WACZ or a bag, made in the background and kept for a while."""
