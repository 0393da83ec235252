"""`archiver merge`: joins collections."""
