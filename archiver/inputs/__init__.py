"""Files that users write: text, tables, workbooks, TOML, and the units in them."""
