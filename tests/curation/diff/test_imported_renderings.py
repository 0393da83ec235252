"""Browsertrix keeps the text that its browser showed in a file of its own."""

import json

import pytest

from support.archives import HEAD, warc
from support.command import answered, printed
from support.imports import problems, put, run

pytestmark = pytest.mark.slow

URL, DATA = "http://a.example/1", "http://a.example/data"


def test_an_imported_page_is_compared_as_the_browser_showed_it(tmp_path):
    def resource(prefix, text):
        fields = {"WARC_Target_URI": prefix + URL, "WARC_Date": f"{year}-01-01T00:00:09Z"}
        return warc(2, text.encode(), "resource", Content_Type="text/plain", **fields)

    root = tmp_path / "c"
    for year, hour in ((2020, "six"), (2021, "nine")):
        page = warc(1, HEAD + b"<p>Loading", WARC_Date=f"{year}-01-01T00:00:00Z")
        put(tmp_path / f"in/rec{year}", page, resource("urn:pageinfo:", json.dumps({"urls": {DATA: {}}})))
        put(tmp_path / f"in/text{year}", resource("urn:text:", "Wait"), resource("urn:textFinal:", hour))
    assert len(run(root, tmp_path / "in")["harvests"]) == 2
    assert answered("diff", root, URL, "--json")["changes"] == [
        {"after": "", "removed": ["six"], "added": ["nine"]}
    ]
    assert answered("search", root, "nine", "--json")["total"] == 1
    assert problems(root) == []
    printed("takedown", root, DATA)
    assert answered("diff", root, URL, "--json")["changes"] == []
