"""A patch: fetches what a harvest lacks."""
