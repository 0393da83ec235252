"""Search in a collection. Tantivy knows the words; columns of numbers know the pages, captures and links."""
