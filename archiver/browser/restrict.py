"""Runs a program that can open no connection, read only the system's files, and write only in its folder.

This stands in for Chromium's sandbox where the system forbids that. It needs no privileges, only Linux with
Landlock. It is run as a script, `restrict.py PROGRAM ARGUMENT...`, and so imports nothing of archiver.
"""

import ctypes
import errno
import os
import socket
import struct
import sys
from contextlib import suppress
from pathlib import Path

READABLE = (
    "/bin", "/lib", "/lib64", "/proc", "/sys", "/dev/urandom", "/var/cache/fontconfig",
    "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share", "/usr/local/share/fonts",
    "/etc/chromium", "/etc/chromium.d", "/etc/fonts", "/etc/ld.so.cache", "/etc/localtime",
)  # fmt: skip
WRITABLE = (".", "/dev/null")

# For each processor: its number in seccomp, and those of the calls socket and connect.
MACHINES = {"x86_64": (0xC000003E, 41, 42), "aarch64": (0xC00000B7, 198, 203)}
IO_URING_SETUP, CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 425, 444, 445, 446
SET_SECCOMP, SET_NO_NEW_PRIVS = 22, 38
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE = 1, 2, 4, 8, 1 << 14


def call(name: str, *arguments: int | bytes | None) -> int:
    function = getattr(ctypes.CDLL(None, use_errno=True), name)
    result: int = function(*(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def restrict_files(program: str) -> None:
    version = call("syscall", CREATE_RULESET, None, 0, 1)
    everything = (1 << min(12 + version, 15)) - 1
    other_processes = 3 if version >= 6 else 0  # their abstract sockets, and signals to them
    rules = call("syscall", CREATE_RULESET, struct.pack("3Q", everything, 0, other_processes), 24, 0)
    readable = [*READABLE, str(Path(program).resolve().parent)]
    for paths, rights in ((readable, EXECUTE | READ_FILE | READ_DIR), (WRITABLE, everything)):
        for path in paths:
            with suppress(FileNotFoundError, PermissionError):
                possible = everything if Path(path).is_dir() else EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
                rule = struct.pack("=Qi", rights & possible, os.open(path, os.O_PATH))
                call("syscall", ADD_RULE, rules, 1, rule, 0)
    call("syscall", RESTRICT_SELF, rules, 0)


def restrict_sockets() -> None:
    machine, create, connect = MACHINES[os.uname().machine]
    load, if_equal, if_at_least, finish = 0x20, 0x15, 0x35, 0x06
    program = [  # each step: what to do, how many steps to skip if true and if false, and a value
        (load, 0, 0, 4),
        (if_equal, 0, 9, machine),
        (load, 0, 0, 0),
        (if_at_least, 7, 0, 0x40000000),  # the same calls by their x32 numbers
        (if_equal, 6, 0, IO_URING_SETUP),
        (if_equal, 5, 0, connect),
        (if_equal, 0, 3, create),
        (load, 0, 0, 16),
        (if_equal, 1, 0, socket.AF_UNIX),
        (if_equal, 0, 1, socket.AF_NETLINK),
        (finish, 0, 0, 0x7FFF0000),
        (finish, 0, 0, 0x50000 | errno.EACCES),
    ]
    steps = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    call("prctl", SET_SECCOMP, 2, struct.pack("HP", len(program), ctypes.addressof(steps)), 0, 0)


def main(program: str, *arguments: str) -> None:
    try:
        call("prctl", SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        restrict_files(program)
        restrict_sockets()
        call("capset", struct.pack("Ii", 0x20080522, 0), bytes(24))  # root gives up its privileges
    except (OSError, KeyError) as error:
        sys.exit(
            f"it would run unprotected, since this system allows neither its sandbox nor Landlock ({error}). "
            "Allow user namespaces, or use Linux 5.13 or later with Landlock"
        )
    os.execv(program, [program, *arguments])


if __name__ == "__main__":
    main(*sys.argv[1:])
