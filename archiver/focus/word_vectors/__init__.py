"""Static word vectors: `distilling` makes them from a model, `store` keeps them, `table` reads texts."""
