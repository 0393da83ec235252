"""The inbox of finished harvests: their verdicts, fixes and approval."""
