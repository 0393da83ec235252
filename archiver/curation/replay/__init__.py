"""`archiver replay`: pywb on loopback, in an environment of its own, shows what our endpoint gives it."""
