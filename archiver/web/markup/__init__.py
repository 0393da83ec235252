"""Reading a document: its encoding, its tags, its tree and its text."""
