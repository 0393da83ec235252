"""Word vectors: `distilling` makes them, `store` keeps them, `encoder` or `table` reads texts."""
