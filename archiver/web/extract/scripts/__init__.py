"""Links in JavaScript and JSON."""
