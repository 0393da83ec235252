"""A key that we send reaches its site, and is kept nowhere."""

import gzip
import json

import pytest

from support.certificates import Certificate
from support.command import printed
from support.members import everything_in
from support.sites import leaf
from support.web import Site, links, redirect, response

HEADERS = {
    "Authorization": "Bearer zz1",
    "X-Api-Key": "zz-second-key",
    "Cookie": "member=zz3",
    "From": "me@a.nl",
}


def test_our_keys_go_to_the_seeds_site_and_into_no_file(new_job):
    home = response(links("/1") + "<img src=http://cdn.com/i.gif>", headers=["Set-Cookie: s=theirs"])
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
    assert b"Cookie: member=withheld; s=theirs" in warc and b"From: me@a.nl" in warc
    assert b"secrets-not-sent" in warc
    assert b"Archiver-Withheld: Authorization, X-Api-Key, Cookie" in warc


def test_our_keys_go_over_tls_to_a_server_that_is_trusted(new_job, tmp_path):
    authority = Certificate("Authority", authority=True)
    (tmp_path / "trusted.pem").write_bytes(authority.pem)
    with Site({"*": leaf}, tls=Certificate("a.nl", issuer=authority).server_context()) as site:
        job = new_job({}, ["https://a.nl/"], DEFAULT_REQUEST_HEADERS=json.dumps(HEADERS))
        job.run(env={"SSL_CERT_FILE": str(tmp_path / "trusted.pem")}, ARCHIVER_CONNECT_TO=site.connect_to)
    assert {visit.header("authorization") for visit in site.visits} == {"Bearer zz1"}


@pytest.mark.parametrize(
    "options",
    [
        {"DEFAULT_REQUEST_HEADERS": json.dumps({"Cookie": "sid=zz0first0session0"})},
        {
            "DEFAULT_REQUEST_HEADERS": json.dumps({"Cookie": "sid=zz0first0session0"}),
            "COOKIES_ENABLED": False,
        },
        {"DEFAULT_REQUEST_HEADERS": json.dumps({"Authorization": "Bearer zz1"})},
        {"spider": "member", "seeds": None, "SPIDER_MODULES": "support.stock_spiders"},
    ],
)
def test_a_session_that_a_key_or_password_of_ours_has_opened_is_not_exported(new_job, tmp_path, options):
    cookies = ["Set-Cookie: sid=zz0first0session0", "Set-Cookie: pass=zz0second0session", "Set-Cookie: l=nl"]

    def page(visit):
        return response(links("/1", "/2") + f"{visit.key}<!-- {visit.header('cookie')} -->", headers=cookies)

    routes = {"a.nl/in": redirect("/", 302, cookies), "a.nl/robots.txt": response("", 404), "*": page}
    job = new_job(routes, **{"seeds": ["http://a.nl/"], **options})
    (run := job.run()).assert_sound()
    assert "sid=zz0first0session0" in run.visits_to("a.nl/2")[0].header("cookie")
    printed("export", run.collection, "--out", tmp_path / "all.wacz")
    printed("export", run.collection, "--format", "bagit", "--out", tmp_path / "bag")
    for place in (run.collection / "archive", tmp_path / "all.wacz", tmp_path / "bag"):
        assert b"zz0" not in (held := everything_in(place)) and b"Set-Cookie: l=nl" in held


def test_a_visitors_session_is_stored_as_it_came(new_job):
    home = response(links("/1"), headers=["Set-Cookie: sid=zz0first0session0"])
    job = new_job(
        {"a.nl/": home, "*": leaf},
        ["http://a.nl/"],
        DEFAULT_REQUEST_HEADERS='{"Cookie": "consent=20240301T100000"}',
    )
    assert job.run().capture("a.nl/").block == home
