"""Starts the web app: its database, its web server and its background work."""
