"""A key that we send reaches its site, and is kept nowhere."""

import gzip
import json

from support.certificates import Certificate
from support.sites import leaf
from support.web import Site, links, response

HEADERS = {
    "Authorization": "Bearer zz1",
    "X-Api-Key": "zz-second-key",
    "Cookie": "member=zz3",
    "From": "me@a.nl",
}


def test_our_keys_go_to_the_seeds_site_and_into_no_file(new_job):
    home = response(links("/1") + "<img src=http://cdn.com/i.gif>", headers=["Set-Cookie: session=theirs"])
    job = new_job(
        {"a.nl/": home, "*": leaf},
        ["http://a.nl/", "https://b.nl/"],
        DEFAULT_REQUEST_HEADERS=json.dumps(HEADERS),
    )
    run = job.run(LOG_LEVEL="DEBUG")
    run.assert_sound()
    [own], [other] = run.visits_to("a.nl/1"), run.visits_to("cdn.com/i.gif")
    assert all(value in own.header(name.lower()) for name, value in HEADERS.items())
    assert [name for name in HEADERS if other.header(name.lower())] == ["From"]
    # This certificate is not valid, so anyone could be at the other end.
    unverified = run.visits_to("b.nl/")
    assert {name for visit in unverified for name in HEADERS if visit.header(name)} == {"From"}
    assert run.output.count("The certificate of b.nl is not valid") == 1

    files = {path: path.read_bytes() for path in job.collection.rglob("*") if path.is_file()}
    files |= {path: gzip.decompress(data) for path, data in files.items() if path.name.endswith(".warc.gz")}
    for key in ("Bearer zz1", "zz-second-key", "member=zz3"):
        assert key not in run.output and not [path for path, data in files.items() if key.encode() in data]
    [warc] = (data for path, data in files.items() if path.name.endswith(".warc.gz"))
    assert b"Cookie: member=withheld; session=theirs" in warc and b"From: me@a.nl" in warc
    assert b"secrets-not-sent" in warc
    assert b"Archiver-Withheld: Authorization, X-Api-Key, Cookie" in warc


def test_our_keys_go_over_tls_to_a_server_that_is_trusted(new_job, tmp_path):
    authority = Certificate("Authority", authority=True)
    (tmp_path / "trusted.pem").write_bytes(authority.pem)
    with Site({"*": leaf}, tls=Certificate("a.nl", issuer=authority).server_context()) as site:
        job = new_job({}, ["https://a.nl/"], DEFAULT_REQUEST_HEADERS=json.dumps(HEADERS))
        job.run(env={"SSL_CERT_FILE": str(tmp_path / "trusted.pem")}, ARCHIVER_CONNECT_TO=site.connect_to)
    assert {visit.header("authorization") for visit in site.visits} == {"Bearer zz1"}
