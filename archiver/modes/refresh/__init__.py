"""A refresh: what it takes over from earlier crawls, and what it fetches when."""
