"""Links in PDFs, playlists and streams."""
