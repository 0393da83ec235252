"""What happens once on a machine, and how that reaches the machine's worker processes."""
