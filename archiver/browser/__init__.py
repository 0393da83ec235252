"""Chromium, without a network of its own."""
