"""`archiver import`: other tools' archives become part of a collection."""
