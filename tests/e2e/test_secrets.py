"""A key that we send reaches its site, and is kept nowhere."""

import gzip
import json

from support.sites import leaf
from support.web import links, response

HEADERS = {
    "Authorization": "Bearer zz1",
    "X-Api-Key": "zz-second-key",
    "Cookie": "member=zz3",
    "From": "me@a.nl",
}


def test_our_keys_go_to_the_seeds_site_and_into_no_file(new_job):
    home = response(links("/1") + "<img src=http://cdn.com/i.gif>", headers=["Set-Cookie: session=theirs"])
    job = new_job({"a.nl/": home, "*": leaf}, ["http://a.nl/"], DEFAULT_REQUEST_HEADERS=json.dumps(HEADERS))
    run = job.run(LOG_LEVEL="DEBUG")
    run.assert_sound()
    [own], [other] = run.visits_to("a.nl/1"), run.visits_to("cdn.com/i.gif")
    assert all(value in own.header(name.lower()) for name, value in HEADERS.items())
    assert [name for name in HEADERS if other.header(name.lower())] == ["From"]

    files = {path: path.read_bytes() for path in job.collection.rglob("*") if path.is_file()}
    files |= {path: gzip.decompress(data) for path, data in files.items() if path.name.endswith(".warc.gz")}
    for key in ("Bearer zz1", "zz-second-key", "member=zz3"):
        assert key not in run.output and not [path for path, data in files.items() if key.encode() in data]
    [warc] = (data for path, data in files.items() if path.name.endswith(".warc.gz"))
    assert b"Cookie: member=withheld; session=theirs" in warc and b"From: me@a.nl" in warc
    assert b"Archiver-Withheld: Authorization, X-Api-Key, Cookie" in warc
