"""What a response shows of whether the visitor is logged in."""

import re
from functools import cached_property

from archiver.logins.forms import Form, find_form
from archiver.logins.links import is_login, is_logout
from archiver.web.http.head import Head
from archiver.web.markup.charset import Decoded, decode_html
from archiver.web.markup.tree import Document, parse_page
from archiver.web.urls import resolve

MAX_BYTES = 2 << 20
_NEWSLETTER = re.compile("nieuwsbrief|newsletter", re.IGNORECASE)
_COMPLAINT = re.compile(
    r"\b(?:wrong|incorrect|invalid|failed|denied|onjuiste?|ongeldige?|mislukt|verkeerde?|foute?|falsche?s?"
    r"|ungültige?s?|fehlgeschlagen|invalide|incorrect[aeo])\b",
    re.IGNORECASE,
)


class Page:
    def __init__(self, url: str, head: Head, body: bytes) -> None:
        self.url, self.head, self.status = url, head, head.status
        self.is_html = "html" in head.mime and bool(body)
        self._body = body[:MAX_BYTES]
        is_redirect = 300 <= head.status < 400 and "location" in head.fields
        self.redirect = resolve(head.get("location"), url) if is_redirect else None

    @cached_property
    def form(self) -> Form | None:
        return find_form(self._tree, self.url, self._decoded.encoding)

    @cached_property
    def offers_logout(self) -> bool:
        return any(is_logout(url, text) for url, text in self._controls)

    @cached_property
    def offers_login(self) -> bool:
        return any(is_login(url, text) for url, text in self._controls)

    @property
    def complains(self) -> bool:
        """Whether it is a short message that says that something was wrong."""
        text = " ".join(self._tree.stripped_strings) if self.is_html else self._body.decode("latin-1")
        return len(text) < 1000 and bool(_COMPLAINT.search(text))

    @cached_property
    def _decoded(self) -> Decoded:
        return decode_html(self._body if self.is_html else b"", self.head.get("content-type"))

    @cached_property
    def _tree(self) -> Document:
        return parse_page(self._decoded.data).tree

    @cached_property
    def _controls(self) -> list[tuple[str, str]]:
        """The address and text of its links and buttons, but for those that only lead to the page itself."""
        nowhere, controls = "http://nowhere/", []
        for element in self._tree.select("a[href], form[action], button, input[type=submit i]"):
            url = resolve(element.attr("href") or element.attr("action") or "", self.url)
            text = "" if element.tag == "form" else element.attr("value") or element.text
            if not _NEWSLETTER.search(f"{url} {text}"):  # in Dutch and German, the words are the same
                controls.append((url if url and url != self.url else nowhere, text))
        return controls
