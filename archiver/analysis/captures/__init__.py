"""What was captured and when: the table of captures, and periods."""
