"""A focused crawl on the ordinary frontier: its examples, order, providers and saved model."""
