"""A capture's way to disk: WARC, link records, commit. As in the middlewares, `async` is for speed."""
