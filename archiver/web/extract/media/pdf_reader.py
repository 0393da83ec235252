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
        size, task, limit, seconds = request.split()
        signal.setitimer(signal.ITIMER_PROF, float(seconds))  # its signal ends the process
        (_send_links if task == b"links" else _send_words)(sys.stdin.buffer.read(int(size)), int(limit))


def _send_words(data: bytes, room: int) -> None:
    problem = ""
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            _send("title", _title(document))
            for number in range(len(document)):
                try:
                    text = _page_text(document, number, room)
                except pypdfium2.PdfiumError:
                    text, problem = "", problem or f"page {number + 1} of the PDF cannot be read"
                _send("page", text)
                if (room := room - len(text)) <= 0:
                    break
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code == raw.FPDF_ERR_PASSWORD
        problem = "the PDF needs a password" if is_locked else "the PDF is damaged or cut off"
    _send("end", problem)


def _title(document: Any) -> str:
    buffer = ctypes.create_string_buffer(_MAX_URL_BYTES)
    size = raw.FPDF_GetMetaText(document, b"Title\0", buffer, len(buffer))
    return buffer.raw[:size].decode("utf-16-le", "replace").rstrip("\0")


def _page_text(document: Any, number: int, room: int) -> str:
    with closing(document[number]) as page, closing(page.get_textpage()) as text:
        words: str = text.get_text_range(errors="replace")
    return words[:room].replace("\ufffe", "")  # PDFium's sign for a hyphen at the end of a line


def _send_links(data: bytes, text_pages: int) -> None:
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
