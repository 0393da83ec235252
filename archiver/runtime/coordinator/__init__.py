"""What happens once on a machine, and the line between its leader and its worker processes."""
