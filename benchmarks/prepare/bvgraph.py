"""Turns a graph in WebGraph's BV format, such as cnr-2000, into a Parquet edge list.

    python -m benchmarks.prepare.bvgraph cnr-2000.graph edges.parquet

The .properties file must lie beside the graph. The format is that of Boldi and Vigna, "The WebGraph
Framework I" (2004), with its default codes. WebGraph's Python package is of no use here: it also needs an
index, which it cannot build.
"""

import argparse
from collections import deque
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq


class Bits:
    def __init__(self, data):
        self._bits, self._at = "".join(f"{byte:08b}" for byte in data), 0

    def binary(self, width):
        self._at += width
        return int(self._bits[self._at - width : self._at] or "0", 2)

    def unary(self):
        start, self._at = self._at, self._bits.index("1", self._at) + 1
        return self._at - start - 1

    def gamma(self):
        width = self.unary()
        return (1 << width) + self.binary(width) - 1

    def zeta(self, k):
        exponent = self.unary() * k
        least, value = 1 << exponent, self.binary(exponent + k - 1)
        return value + least - 1 if value < least else 2 * value + self.binary(1) - 1


def signed(code):
    """0, 1, 2, 3 stand for 0, -1, 1, -2."""
    return -(code + 1) // 2 if code % 2 else code // 2


def copied(bits, earlier):
    """Blocks of an earlier node's targets are copied and skipped in turn. The last block is what remains."""
    targets, at, blocks = [], 0, bits.gamma()
    for block in range(blocks):
        length = bits.gamma() + (block > 0)
        if block % 2 == 0:
            targets += earlier[at : at + length]
        at += length
    return targets if blocks % 2 else targets + earlier[at:]


def intervals(bits, node, shortest):
    targets = []
    for _ in range(bits.gamma()):
        start = targets[-1] + 2 + bits.gamma() if targets else node + signed(bits.gamma())
        targets += range(start, start + shortest + bits.gamma())
    return targets


def residuals(bits, node, count, k):
    targets = []
    for _ in range(count):
        targets.append(targets[-1] + 1 + bits.zeta(k) if targets else node + signed(bits.zeta(k)))
    return targets


def successors(bits, properties):
    """The targets of each node in turn."""
    window, shortest = int(properties["windowsize"]), int(properties["minintervallength"])
    recent = deque(maxlen=window)
    for node in range(int(properties["nodes"])):
        degree, targets = bits.gamma(), []
        if degree and window and (reference := bits.unary()):
            targets += copied(bits, recent[-reference])
        if len(targets) < degree and shortest:
            targets += intervals(bits, node, shortest)
        targets += residuals(bits, node, degree - len(targets), int(properties["zetak"]))
        recent.append(targets := sorted(targets))
        yield targets


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("graph", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    lines = options.graph.with_suffix(".properties").read_text("latin-1").splitlines()
    properties = dict(map(str.strip, line.split("=", 1)) for line in lines if "=" in line)
    if properties.get("compressionflags") or properties.get("endianness", "big") != "big":
        raise SystemExit(f"{options.graph} is not big-endian with the default codes")
    lists = list(successors(Bits(options.graph.read_bytes()), properties))
    sources = np.repeat(np.arange(len(lists), dtype=np.int32), [len(targets) for targets in lists])
    if len(sources) != int(properties["arcs"]):
        raise SystemExit(f"{options.graph} gave {len(sources)} arcs instead of {properties['arcs']}")
    targets = pa.array([target for targets in lists for target in targets], pa.int32())
    pq.write_table(pa.table({"src": sources, "dst": targets}), options.out)
    print(f"{len(lists):,} nodes, {len(sources):,} arcs")


if __name__ == "__main__":
    main()
