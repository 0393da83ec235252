"""HTTP messages: heads, framing, content codings, ranges and digests. No I/O on the network."""
