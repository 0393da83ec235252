"""The WARC format: writing and reading records, and the files that go with a WARC."""
