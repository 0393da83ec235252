"""From the bytes of a user's file to text."""

import codecs
import io
import math
import re
from pathlib import Path

from archiver.errors import ArchiverError

SAMPLE_BYTES = 1 << 16
CODE_PAGES = {"cp1252": "Windows-1252", "mac_roman": "Mac Roman", "cp850": "DOS"}
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", *CODE_PAGES]

# The middle of a run of ASCII, which would hide a list's few accents. In pairs, for the sake of UTF-16.
_PLAIN_RUN = re.compile(rb"([\t-~]{6})(?:[\t-~]{2})+(?=[\t-~]{6})")
_WORD = re.compile(rb"[A-Za-z\x80-\xff]+")
_MAC_OR_DOS_LETTER = re.compile(rb"[\x81-\x98\x9a-\x9f]")  # Windows-1252 has mostly punctuation here


class Text(io.TextIOWrapper):
    """With lines that end in "\\n" whatever the file has."""

    def __init__(self, file: io.BufferedReader) -> None:
        self._recoded = _Recoded(file)
        super().__init__(self._recoded, "utf-8-sig")

    @property
    def code_page(self) -> str | None:
        """Its name, if what was read so far is no Unicode. Its accents are then a guess."""
        return CODE_PAGES.get(self._recoded.encoding)


class _Recoded(io.BufferedIOBase):
    """A file as UTF-8. It may be huge, so the first part that is more than ASCII tells its encoding."""

    def __init__(self, file: io.BufferedReader) -> None:
        self._file = file
        self._decoder: codecs.IncrementalDecoder | None = None
        self.name = self.encoding = ""

    def readable(self) -> bool:
        return True

    def read1(self, size: int = -1) -> bytes:
        data = self._file.read(SAMPLE_BYTES)
        while not data[-2:].isascii() and len(data) < 2 * SAMPLE_BYTES and (more := self._file.read(2)):
            data += more  # so that it ends on a whole character
        if not self._decoder:
            if data.isascii() and b"\0" not in data:
                return data
            self.encoding = _encoding_of(data)
            self._decoder = codecs.getincrementaldecoder(self.encoding)("replace")
        return self._decoder.decode(data, final=len(data) < SAMPLE_BYTES).encode()


def _encoding_of(data: bytes) -> str:
    from charset_normalizer import from_bytes

    sample = data if b"\0" in data else _sample(data)  # UTF-16 needs no help
    matches = from_bytes(
        sample,
        steps=1,
        chunk_size=len(sample),
        cp_isolation=ENCODINGS,
        threshold=math.inf,  # a list of URLs is no tidy prose,
        language_threshold=1,  # is in no language,
        preemptive_behaviour=False,  # and may quote the charset of something else
    )
    # The best comes first, but it ranks UTF-8 low for the invisible characters in pasted text.
    return max(matches, key=lambda match: match.encoding == "utf_8" and match.multi_byte_usage > 0).encoding


def _sample(data: bytes) -> bytes:
    """The numbers are from benchmarks/list_encodings.py.

    Among many plain words, one odd word such as "vóór" decides nothing, and a tie goes to Windows-1252.
    The words that can tell it from the others are repeated, so that they still count.
    """
    accents = _PLAIN_RUN.sub(rb"\1", data)
    telling = [b" " + word for word in _WORD.findall(accents) if _MAC_OR_DOS_LETTER.search(word)]
    return accents + b" de" * 600 + b"".join(telling[:200]) * 6 + b"  "


def read_document(file: io.BufferedReader, path: Path, longest: int) -> str:
    """All the text, for a format with a parser of its own."""
    with Text(file) as stream:
        text = stream.read(longest + 1)
    if len(text) > longest:
        raise ArchiverError(f"{path} has more than {longest:,} characters")
    if "\0" in text:
        raise ArchiverError(f"{path} is not plain text; save it as UTF-8")
    return text.lstrip("\ufeff").removesuffix("\x1a")
