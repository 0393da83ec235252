"""The curator's desk: watch, steer, check, patch and deliver a harvest."""
