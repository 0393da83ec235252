"""Imports files that a test has written, and looks at the outcome."""

import json
import zipfile
from contextlib import closing
from io import BytesIO

from archiver.collection.indexes.catalog import Catalog
from archiver.collection.layout import Collection
from support.archives import warc
from support.command import invoke


def put(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(records))
    return path


def warcinfo(text, name="data.warc.gz"):
    return warc("info", text.replace("\n", "\r\n").encode(), "warcinfo", WARC_Filename=name)


def wacz(data, method=zipfile.ZIP_STORED, title="Elections"):
    with zipfile.ZipFile(out := BytesIO(), "w", method) as package:
        package.writestr("datapackage.json", json.dumps({"title": title}))
        package.writestr("archive/data.warc.gz", data)
        package.writestr("pages/pages.jsonl", "{}")
    return out.getvalue()


def run(into, *words, code=0):
    result = invoke("import", *words, "--into", into, "--json", "--jobs", 1)
    assert result.exit_code == code, result.output
    return json.loads(result.stdout)


def outcomes(result):
    return sorted(file["outcome"] for file in result["files"])


def bodies(root):
    """What the catalog reads for each capture, by URL and time."""
    with closing(Catalog(Collection.open(root))) as catalog:
        catalog.catch_up()
        return [(visit.url, (catalog.read(visit) or [None])[-1]) for visit in catalog.visits()]


def problems(root, command="verify"):
    result = json.loads(invoke(command, root, "--json").stdout)
    return [problem["cause"] for problem in result["problems" if command == "verify" else "remaining"]]
