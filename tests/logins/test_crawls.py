import itertools
import time

import pytest

from support.certificates import Certificate
from support.command import answered, printed
from support.members import PAGES, PASSWORD, SPELLINGS, Club, Digest, basic, everything_in, login
from support.redis import RedisServer
from support.web import Site, links, redirect, response


def job_for(new_job, sites, logins, **options):
    """`sites` has a route for each host."""
    routes = {f"{host}/*": site for host, site in sites.items()}
    job = new_job({**routes, "*": "<p>Elders"}, [f"http://{host}/" for host in sites], **options)
    job.options["logins"] = job.write("logins.toml", itertools.chain(*logins))
    return job


def cookies(folder, host, session, expires=0):
    (path := folder / f"{host}.txt").write_text(
        f"#HttpOnly_{host}\tFALSE\t/\tFALSE\t{expires}\tsid\t{session}\n"
    )
    return ["[[login]]", f'site = "http://{host}/"', f'cookies = "{path}"']


def holds_members_pages(run, host):
    held = everything_in(run.collection / "archive")
    return all(
        f"Voor leden: {host}{page} ".encode() in held or _is_packed(run, host + page) for page in PAGES
    )


def _is_packed(run, key):
    """Only a member's pages are."""
    return b"Content-Encoding: gzip" in run.captures[key][-1].block


@pytest.fixture(scope="module")
def harvest(new_module_job, tmp_path_factory):
    acts = links("/logout", "/p1?action=delete&_wpnonce=1", "/weg")
    clubs = {f"{kind}.nl": Club(kind, ends_at=["/p3"]) for kind in ("redirect", "form", "403", "public")}
    clubs |= {
        "plain.nl": Club(ends_at=["/p2", "/p3", "/p4"], logout=False),
        "two.nl": Club(two_pages=True),
        "acts.nl": Club(extra=acts),
    }
    http = {"basic.nl": basic, "md5.nl": Digest("MD5"), "sha.nl": Digest("SHA-256")}
    logins = [login(f"http://{host}/") for host in clubs] + [login(f"http://{host}/", "") for host in http]
    clubs["cookie.nl"] = Club()
    logins.append(cookies(tmp_path_factory.mktemp("browser"), "cookie.nl", clubs["cookie.nl"].new_session()))
    job = job_for(new_module_job, clubs | http, logins, DOWNLOAD_DELAY=0.02)
    job.site.routes["acts.nl/weg"] = redirect("/afmelden")
    return job.run(), clubs, http


def test_members_pages_are_held_also_where_the_session_ended(harvest):
    run, clubs, http = harvest
    run.assert_sound()
    for host in clubs | http:
        assert holds_members_pages(run, host), host
        assert run.seed(f"{host}/")["outcome"] == "complete", host
        assert all([record.status for record in run.captures[host + page]] == [200] for page in PAGES)
    assert [len(clubs[host].passwords) for host in ("public.nl", "plain.nl", "two.nl")] == [2, 4, 1]


def test_a_login_keeps_the_hosts_pauses(harvest):
    visits = harvest[0].visits_to("redirect.nl/")
    assert [visit.target for visit in visits[:3]] == ["/robots.txt", "/in", "/in"]
    assert all(later.start - visit.end >= 0.019 for visit, later in itertools.pairwise(visits))


def test_the_crawler_neither_logs_out_nor_acts_and_why_says_so(harvest):
    run, clubs, _ = harvest
    assert set(clubs["acts.nl"].served) == {"/", *PAGES}
    for target, words in {
        "x?id=7": "log out",
        "afmelden": "log out",
        "p1?action=delete&_wpnonce=1": "change",
    }.items():
        assert words in answered("why", run.collection, f"http://acts.nl/{target}")


def test_no_other_host_or_port_gets_the_password(harvest):
    run, _, http = harvest
    assert "cdn.nl/i.gif" in run.asked
    assert {visit.host for visit in run.visits if visit.header("authorization")} == set(http)


def test_no_secret_is_written_or_exported(harvest, tmp_path):
    run, clubs, http = harvest
    printed("export", run.collection, "--out", tmp_path / "all.wacz")
    printed("export", run.collection, "--format", "bagit", "--out", tmp_path / "bag")
    written = everything_in(run.collection) + everything_in(tmp_path) + run.output.encode()
    secrets = [
        *SPELLINGS,
        *http["sha.nl"].answers,
        *(each for club in clubs.values() for each in club.issued),
    ]
    assert [secret for secret in secrets if secret.encode() in written] == []
    assert run.capture("form.nl/p1").header("Archiver-Withheld") == "head, body"
    assert run.capture("form.nl/p2").header("Archiver-Withheld") == "head"


def test_a_login_that_fails_is_tried_little_and_said_plainly(new_job, tmp_path):
    wrong = {f"{kind}.nl": Club(kind) for kind in ("redirect", "public")}
    odd = {
        "away.nl": Club(action="http://elders.nl/in"),
        "on.nl": Club(action="/on"),
        "mute.nl": Club(action="/on"),
    }
    old = {"old.nl": Club(), "dated.nl": Club(), "ends.nl": Club(ends_at=["/p3"]), "open.nl": Club("public")}
    logins = [login(f"http://{host}/", password="Zzfout-42") for host in wrong]
    logins += [login(f"http://{host}/") for host in odd] + [login("http://basic.nl/", "", "Zzfout-42")]
    logins += [cookies(tmp_path, "old.nl", "1"), cookies(tmp_path, "dated.nl", "1", int(time.time()) - 9)]
    logins += [cookies(tmp_path, "ends.nl", old["ends.nl"].new_session()), cookies(tmp_path, "open.nl", "1")]
    job = job_for(new_job, sites := wrong | odd | old | {"basic.nl": basic}, logins)
    job.site.routes |= {"on.nl/on": redirect("http://elders.nl/in", 307), "mute.nl/on": "<p>Dank u"}
    job.site.routes["open.nl/"] = '<p>Voor iedereen <a href="/in">Inloggen</a>'
    run = job.run()
    assert {host: run.seed(f"{host}/")["outcome"] for host in sites} == dict.fromkeys(sites, "login")
    assert all(f"{host}/ failed: " in run.output or f"{host}/ do not work: " in run.output for host in sites)
    assert [len(club.passwords) for club in wrong.values()] == [2, 2]
    assert len(run.visits_to("mute.nl/on")) <= 2 and not run.visits_to("elders.nl")
    assert 1 <= sum(bool(visit.header("authorization")) for visit in run.visits) <= 3
    assert not run.captured(*wrong, *odd, "old.nl", "basic.nl", "ends.nl/p3")
    assert b"Zzfout" not in everything_in(run.collection) + run.output.encode()
    assert "the login at its site failed" in answered("why", run.collection, "http://public.nl/")


def test_secrets_go_only_to_a_server_with_a_valid_certificate(new_job, tmp_path):
    authority = Certificate("Authority", authority=True)
    (tmp_path / "trusted.pem").write_bytes(authority.pem)
    routes = {"a.nl/*": Club(), "b.nl/*": Club(), "basic.nl/*": basic}
    with Site(routes, tls=Certificate("a.nl", issuer=authority).server_context()) as site:
        job = new_job(site, seeds := ["https://a.nl/", "https://b.nl/", "https://basic.nl/"])
        logins = job.write("logins.toml", [*login(seeds[0]), *login(seeds[1]), *login(seeds[2], "")])
        routes["a.nl/*"].extra += '<img src="http://a.nl/i.gif">'
        run = job.run(env={"SSL_CERT_FILE": str(tmp_path / "trusted.pem")}, logins=logins)
    assert holds_members_pages(run, "a.nl") and "certificate is not valid" in run.output
    assert not routes["b.nl/*"].passwords and not any(visit.header("authorization") for visit in run.visits)
    assert [visit.header("cookie") for visit in run.visits_to("a.nl/i.gif")] == [None]


@pytest.mark.parametrize("is_tunnel", [False, True])
def test_a_server_on_the_operators_own_network_needs_no_valid_certificate(new_job, is_tunnel):
    with Site({"*": (club := Club())}) as site:
        job = new_job(
            site, [seed := f"https://127.0.0.1:{site.tls_port}/"], ARCHIVER_ALLOW_NETWORKS="127.0.0.1/32"
        )
        if not is_tunnel:
            del job.options["ARCHIVER_CONNECT_TO"]
        else:
            job.options["ARCHIVER_CONNECT_TO"] = f"*=127.0.0.1:{site.tls_port}"
        run = job.run(logins=job.write("logins.toml", login(seed)))
    assert bool(club.passwords) != is_tunnel
    assert ("certificate is not valid" in run.output) == is_tunnel


def test_a_page_for_others_is_archived_as_refused_and_a_changed_password_is_noticed(new_job):
    refusal = response("Nee", 401, headers=['WWW-Authenticate: Basic realm="leden"'])
    sites = {"basic.nl": lambda visit: basic(visit) if visit.target in ("/", "/robots.txt") else refusal}
    sites["changed.nl"] = lambda visit: refusal if "changed.nl/p" in "".join(job.site.asked) else basic(visit)
    job = job_for(new_job, sites, [login(f"http://{host}/", "") for host in sites])
    run = job.run()
    assert [run.capture(f"basic.nl{page}").status for page in PAGES] == [401] * len(PAGES)
    assert run.seed("changed.nl/")["outcome"] == "login"
    refused = [visit for visit in run.visits_to("changed.nl") if visit.sent == refusal]
    assert sum(bool(visit.header("authorization")) for visit in refused) <= 3


@pytest.mark.slow
def test_a_resume_a_patch_and_a_refresh_log_in_without_being_told(new_job):
    a, b = Club(), Club()
    job = job_for(
        new_job, {"a.nl": a, "b.nl": b}, [login("http://a.nl/"), login("http://b.nl/", password="x")]
    )
    job.start(DOWNLOAD_DELAY=0.3).wait_until(lambda: len(a.served) > 3).kill()
    run = job.run(logins=None)
    assert holds_members_pages(run, "a.nl") and run.seed("b.nl/")["outcome"] == "login"
    job.write("logins.toml", [*login("http://a.nl/"), *login("http://b.nl/")])
    job.spider = "patch"
    assert holds_members_pages(job.run(logins=None, seeds=None), "b.nl")
    assert {seed["outcome"] for seed in answered("qa", job.collection, "--json")["seeds"]} == {"complete"}
    job.spider, a.served = "refresh", []
    job.run(logins=None, seeds=None, budget=10**9).assert_sound()
    assert set(a.served) >= set(PAGES)


@pytest.mark.slow
def test_processes_that_share_redis_log_in_and_store_no_secret_there(new_job, tmp_path):
    clubs = {f"club{number}.nl": Club(ends_at=["/p3"]) for number in range(6)}
    job = job_for(new_job, clubs, [login(f"http://{host}/") for host in clubs], ARCHIVER_PROCESSES=2)
    with RedisServer(tmp_path, "--appendonly", "yes", "--appendfsync", "always") as redis:
        run = job.run(REDIS_URL=redis.url, crawl="shared")
        other = job.run(REDIS_URL=redis.url, crawl="shared", logins=None, collection=job.folder / "other")
    assert all(holds_members_pages(run, host) for host in clubs)
    assert other.code == 1 and "-a logins=FILE" in other.output
    stored = everything_in(tmp_path)
    assert b"club0.nl" in stored
    assert not any(each.encode() in stored for club in clubs.values() for each in [*club.issued, PASSWORD])


@pytest.mark.slow
@pytest.mark.chromium
def test_a_rendered_pages_requests_have_the_session_and_do_not_end_it(new_job):
    script = """<script>fetch("/da" + "ta"); fetch("/log" + "out");
        document.write(`<a href="/y?${1 + 1}">Log out</a><a href="/z?${1 + 1}">Verder</a>`)</script>"""
    club = Club(extra=script)
    run = job_for(new_job, {"a.nl": club}, [login("http://a.nl/")], render="always").run()
    assert run.code == 0 and set(club.served) - {"/favicon.ico"} == {"/", "/data", "/z?2", *PAGES}
    assert len(club.passwords) == 1 and club.issued[0].encode() not in everything_in(run.collection)


@pytest.mark.slow
@pytest.mark.chromium
def test_a_script_can_read_the_csrf_token_that_the_login_set_and_cannot_post_a_command(new_job):
    script = """<script>for (const body of ["action=list", "action=delete_post", '{"query": "mutation {a}"}'])
        fetch("/a" + "pi", {method: "POST", body, headers: {"X-Seen": document.cookie}});
        document.cookie = "consent=yes"; document.write(`<a href="/z?${1 + 1}">Verder</a>`)</script>"""
    club = Club(extra=script)

    def site(visit):
        is_login = visit.request.startswith(b"POST /in ")
        return club(visit).replace(b"\r\n", b"\r\nSet-Cookie: csrftoken=Tok3n0f0the0login\r\n", is_login)

    run = job_for(new_job, {"a.nl": site}, [login("http://a.nl/")], render="auto").run()
    [post] = run.visits_to("a.nl/api")
    assert post.request.endswith(b"action=list")
    assert "consent=yes" in run.visits_to("a.nl/z?2")[0].header("cookie")
    seen = dict(pair.split("=") for pair in post.header("x-seen").split("; "))
    assert seen["csrftoken"] == "Tok3n0f0the0login" and club.issued[0] not in seen.values()


def test_a_cookie_that_holds_a_name_or_a_path_blanks_no_text(new_job):
    shown = {"author": "Koninklijke Bibliotheek", "login_return": "/leden/nieuws/2024"}
    shown["last_login"] = "2024-03-01T10:00:00"
    club = Club(extra=" ".join(shown.values()))
    fields = "".join(f"\r\nSet-Cookie: {name}={value}" for name, value in shown.items()).encode() + b"\r\n"
    run = job_for(
        new_job, {"a.nl": lambda visit: club(visit).replace(b"\r\n", fields, 1)}, [login("http://a.nl/")]
    ).run()
    assert run.capture("a.nl/p2").header("Archiver-Withheld") == "head"
