"""Does replay show a harvest's pages as the browser saw them."""
