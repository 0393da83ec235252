"""The crawls in the collections: listed, followed and steered."""
