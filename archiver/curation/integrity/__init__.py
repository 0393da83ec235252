"""`archiver verify` and `archiver repair`."""
