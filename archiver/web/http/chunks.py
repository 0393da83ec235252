"""Removes chunk framing from a body, whichever way its bytes are split."""

import re

MAX_SIZE_LINE = 16 << 10  # with its extensions

_SIZE = rb"[ \t]*+0*([0-9a-fA-F]{1,16})[ \t]*+(?:;[^\n]*+|\r?)\n"
_SIZE_SO_FAR = rb"[ \t]*+0*+[0-9a-fA-F]{0,16}+[ \t]*+(?:;[^\n]*+|\r?)"
_FIRST_LINE = re.compile(_SIZE), re.compile(_SIZE_SO_FAR)
_LATER_LINE = re.compile(rb"\r?\n" + _SIZE), re.compile(rb"\r?(?:\n" + _SIZE_SO_FAR + rb")?")
_STRICT_LINE = re.compile(rb"(?:\r\n)?[0-9a-fA-F]++(?:;[^\r]*+)?\r\n")
EMPTY_LINE = re.compile(rb"\n\r?\n")


class Dechunker:
    """Where the framing stops making sense, everything from there on counts as payload."""

    __slots__ = ("_left", "_pending", "broken", "done", "loose", "saw_chunk", "saw_last_chunk", "surplus")

    def __init__(self) -> None:
        self._left = 0  # of the current chunk's data
        self._pending = b""  # an unfinished size line, or the last two bytes of unfinished trailers
        self.saw_chunk = self.saw_last_chunk = self.done = self.surplus = self.broken = False
        self.loose = False  # readable, but not as the standard writes it

    def feed(self, data: bytes) -> bytes:
        """The payload among these bytes."""
        if self.broken:
            return data
        if self.done:
            self.surplus |= bool(data)
            return b""
        data, self._pending = self._pending + data, b""
        parts, at = [], 0
        while at < len(data):
            if self._left:
                parts.append(data[at : at + self._left])
                at += len(parts[-1])
                self._left -= len(parts[-1])
            elif self.saw_last_chunk:
                self._skip_trailers(data, at)
                break
            else:
                whole, so_far = _LATER_LINE if self.saw_chunk else _FIRST_LINE
                if line := whole.match(data, at, at + MAX_SIZE_LINE):
                    self.loose |= not _STRICT_LINE.fullmatch(line[0])
                    self._left = int(line[1], 16)
                    self.saw_chunk, self.saw_last_chunk = True, not self._left
                    # The last chunk's line feed is also the first half of the empty line to come.
                    at = line.end() - self.saw_last_chunk
                    continue
                if len(data) - at < MAX_SIZE_LINE and so_far.fullmatch(data, at):
                    self._pending = data[at:]
                else:
                    self.broken = True
                    parts.append(data[at:])
                break
        return b"".join(parts)

    def _skip_trailers(self, data: bytes, at: int) -> None:
        if end := EMPTY_LINE.search(data, at):
            self.done, self.surplus = True, end.end() < len(data)
            self.loose |= len(end[0]) < 3
        else:
            self._pending = data[max(at, len(data) - 2) :]
