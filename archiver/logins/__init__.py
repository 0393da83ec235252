"""Logging in to sites. Passwords and sessions are kept in memory only."""
