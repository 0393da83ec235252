"""Search, takedowns and downloads."""
