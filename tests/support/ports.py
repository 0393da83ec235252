"""Ports for servers that must be told theirs."""

import random
import socket
from contextlib import suppress

# Below those that the system hands out, or another test's connection could take one before its server starts.
PORTS = range(12_000, 32_000)


def free_port():
    while True:
        port = random.SystemRandom().choice(PORTS)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
