"""One worker: its leases, pauses, lookups, files and commits, and recovery when it has died."""
