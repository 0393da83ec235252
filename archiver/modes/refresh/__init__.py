"""A run of the refresh spider: what it takes over from earlier crawls, and what it fetches when."""
