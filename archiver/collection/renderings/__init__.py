"""What a browser needs from a collection, and what it leaves there."""
