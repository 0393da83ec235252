"""What a graph will need, and what the process may have."""

import os
import resource
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from archiver.errors import ArchiverError

# An estimate of the peak of `graph stats`, with a margin. docs/reference/performance.md has the peaks.
BASE_BYTES = 250_000_000
NODE_BYTES = 200
ARC_BYTES = 60
LABEL_COPIES = 6
UNTOUCHED_BYTES = 300_000_000  # threads and libraries map this much more than they use
MOST_NODES_OR_ARCS = 2**31 - 2  # scipy's graph routines count in 32 bits

PROC = Path("/proc")
CGROUPS = Path("/sys/fs/cgroup")


def needed_bytes(nodes: int, arcs: int, label_bytes: int) -> int:
    return BASE_BYTES + NODE_BYTES * nodes + ARC_BYTES * arcs + LABEL_COPIES * label_bytes


class Budget(NamedTuple):
    limit: int  # for the whole process
    origin: str

    @classmethod
    def of(cls, given: int | None = None) -> Self:
        return cls(given, "--memory allows") if given is not None else cls(*min(_limits()))

    def check(self, nodes: int, arcs: int, label_bytes: int) -> None:
        """The counts may be those of a first part."""
        size = f"{nodes:,} nodes and {arcs:,} links" if nodes else f"{arcs:,} links"
        if (needed := needed_bytes(nodes, arcs, label_bytes)) > self.limit:
            raise self.refusal(f"{size} need at least {needed / 1e6:,.0f} MB")
        if max(nodes, arcs) > MOST_NODES_OR_ARCS:
            raise ArchiverError(f"the graph is too large: {size} are more than {MOST_NODES_OR_ARCS:,}")

    def refusal(self, reason: str) -> ArchiverError:
        return ArchiverError(
            f"the graph is too large for memory: {reason}, and {self.origin} {self.limit / 1e6:,.0f} MB; "
            "give it more, or take link records at --level host or pld"
        )


def _limits() -> Iterator[tuple[int, str]]:
    """What each limit leaves, plus what this process holds already."""
    own = _sizes(PROC / "self/status")
    held = own.get("VmRSS", 0)
    if (free := _sizes(PROC / "meminfo").get("MemAvailable")) is None:
        free = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    yield free + held, "this machine has"
    for kind, used, flag in ((resource.RLIMIT_AS, "VmSize", "-v"), (resource.RLIMIT_DATA, "VmData", "-d")):
        if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            yield max(limit - own.get(used, 0) - UNTOUCHED_BYTES + held, 0), f"ulimit {flag} leaves"
    for room in _cgroup_rooms():
        yield room + held, "its cgroup leaves"


def _cgroup_rooms() -> Iterator[int]:
    """Of its group and those above it, in either version. Cached files make way, so they count as room."""
    for line in _lines(PROC / "self/cgroup"):
        _, controllers, name = line.split(":", 2)
        if not controllers:
            root, files, prefix = CGROUPS, ("memory.max", "memory.current"), ""
        elif "memory" in controllers.split(","):
            root, files, prefix = (
                CGROUPS / "memory",
                ("memory.limit_in_bytes", "memory.usage_in_bytes"),
                "total_",
            )
        else:
            continue
        group = Path(name.lstrip("/"))
        for folder in (root / part for part in (group, *group.parents)):
            with suppress(OSError, ValueError):  # no such group in this container, or "max"
                limit, used = (int((folder / file).read_text()) for file in files)
                sizes = _sizes(folder / "memory.stat")
                yield (
                    limit
                    - used
                    + sum(sizes.get(f"{prefix}{state}_file", 0) for state in ("active", "inactive"))
                )


def _sizes(path: Path) -> dict[str, int]:
    rows = (line.split() for line in _lines(path))
    return {
        row[0].rstrip(":"): int(row[1]) * (1024 if row[-1] == "kB" else 1)
        for row in rows
        if row[1:] and row[1].isdecimal()
    }


def _lines(path: Path) -> list[str]:
    try:
        return path.read_text(errors="replace").splitlines()
    except OSError:
        return []
