"""The program that reads PDFs for `pdf`. It answers each file with lines of JSON, and ends with its input."""

import ctypes
import json
import re
import resource
import signal
import sys
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2
from pypdfium2 import raw

_MAX_URL_BYTES = 8192
_PLAIN_URI = re.compile(rb"/URI\s{0,9}\((https?://[!-'*-\[\]-~]{1,2000})\)")


def main() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[1]),) * 2)
    while request := sys.stdin.buffer.readline():
        size, text_pages, seconds = request.split()
        signal.setitimer(signal.ITIMER_PROF, float(seconds))  # its signal ends the process
        _answer(sys.stdin.buffer.read(int(size)), int(text_pages))


def _answer(data: bytes, text_pages: int) -> None:
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            for page in _pages(document, len(document)):
                _send("link", *_linked(document, page))
            for page in _pages(document, text_pages):
                _send("text", *_written(page))
    except pypdfium2.PdfiumError:  # cut short or damaged, but what is not compressed can still be read
        _send("link", *(uri.decode() for uri in _PLAIN_URI.findall(data)))
        _send("end", "damaged")
    else:
        _send("end", "")


def _pages(document: Any, limit: int) -> Iterator[Any]:
    for number in range(min(limit, len(document))):
        with closing(document[number]) as page:
            yield page


def _linked(document: Any, page: Any) -> Iterator[str]:
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    buffer = ctypes.create_string_buffer(_MAX_URL_BYTES)
    while raw.FPDFLink_Enumerate(page, position, link):
        action = raw.FPDFLink_GetAction(link)
        if action and 0 < raw.FPDFAction_GetURIPath(document, action, buffer, len(buffer)) <= len(buffer):
            yield buffer.value.decode(errors="replace")


def _written(page: Any) -> Iterator[str]:
    with closing(page.get_textpage()) as text:
        links, buffer = raw.FPDFLink_LoadWebLinks(text), (ctypes.c_ushort * _MAX_URL_BYTES)()
        for number in range(raw.FPDFLink_CountWebLinks(links)):
            length = raw.FPDFLink_GetURL(links, number, buffer, len(buffer))
            yield bytes(buffer)[: 2 * length].decode("utf-16-le", "replace").rstrip("\0")
        raw.FPDFLink_CloseWebLinks(links)


def _send(kind: str, *values: str) -> None:
    for value in values:
        print(json.dumps([kind, value]), flush=True)


if __name__ == "__main__":
    main()
