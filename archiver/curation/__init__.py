"""A curator's work: watch, steer, check, merge, replay and export a harvest."""
