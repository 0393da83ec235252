"""From the bytes of a user's file to text."""

import codecs
import io
import math
import re
from pathlib import Path

from archiver.errors import ArchiverError

SAMPLE_BYTES = 1 << 16
CODE_PAGES = ["cp1252", "mac_roman", "cp850"]
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", *CODE_PAGES]

# The middle of a long run of ASCII, which would hide a list's few accents. In pairs, for the sake of UTF-16.
_PLAIN_RUN = re.compile(rb"([\t-~]{30})(?:[\t-~]{2})+(?=[\t-~]{30})")


def decoded(file: io.BufferedReader) -> io.TextIOWrapper:
    """The text, with lines that end in "\\n" whatever the file has."""
    return io.TextIOWrapper(_Recoded(file), "utf-8-sig")


class _Recoded(io.BufferedIOBase):
    """A file as UTF-8. It may be huge, so the first part that is more than ASCII tells its encoding."""

    def __init__(self, file: io.BufferedReader) -> None:
        self._file = file
        self._decoder: codecs.IncrementalDecoder | None = None
        self.name = ""

    def readable(self) -> bool:
        return True

    def read1(self, size: int = -1) -> bytes:
        data = self._file.read(SAMPLE_BYTES)
        while not data[-2:].isascii() and len(data) < 2 * SAMPLE_BYTES and (more := self._file.read(2)):
            data += more  # so that it ends on a whole character
        if not self._decoder:
            if data.isascii() and b"\0" not in data:
                return data
            self._decoder = codecs.getincrementaldecoder(_encoding_of(data))("replace")
        return self._decoder.decode(data, final=len(data) < SAMPLE_BYTES).encode()


def _encoding_of(data: bytes) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(
        _PLAIN_RUN.sub(rb"\1", data),
        cp_isolation=ENCODINGS,
        threshold=math.inf,  # a list of URLs is no tidy prose,
        language_threshold=1,  # is in no language,
        preemptive_behaviour=False,  # and may quote the charset of something else
    )
    # The best comes first, but it ranks UTF-8 low for the invisible characters in pasted text.
    return max(matches, key=lambda match: match.encoding == "utf_8" and match.multi_byte_usage > 0).encoding


def read_document(file: io.BufferedReader, path: Path, longest: int) -> str:
    """All the text, for a format with a parser of its own."""
    with decoded(file) as stream:
        text = stream.read(longest + 1)
    if len(text) > longest:
        raise ArchiverError(f"{path} has more than {longest:,} characters")
    if "\0" in text:
        raise ArchiverError(f"{path} is not plain text; save it as UTF-8")
    return text.lstrip("\ufeff").removesuffix("\x1a")
