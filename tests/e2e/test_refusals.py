"""A passing ban costs no page, and pages that are forbidden cost little."""

import itertools

import pytest

from support.sites import in_turn, leaf, pauses, text
from support.web import links, response

RETRY_DELAY = 0.015
PAGES = [f"/page/{n}" for n in range(12)]
FORBIDDEN = response("No", 403)
BANS = {
    "forbidden.nl": FORBIDDEN,
    "teapot.nl": response("", 418),
    "unauthorized.nl": response("", 401),
    "header.nl": response("", 202, headers=["x-amzn-waf-action: challenge"]),
    "markup.nl": response('<script id="anubis_challenge"></script>'),
}


def banning(refusal, first, last, pages=PAGES):
    count = itertools.count()
    return lambda visit: refusal if first <= next(count) < last else "Served" + leaf(visit) + links(*pages)


@pytest.fixture(scope="module")
def run(new_module_job):
    web = {
        **{f"{host}/*": banning(refusal, 4, 11) for host, refusal in BANS.items()},
        "late.nl/": in_turn(FORBIDDEN, FORBIDDEN, "Served"),
        "folder.nl/": links(*(f"/private/{n}" for n in range(60)), *PAGES),
        "folder.nl/private/*": FORBIDDEN,
        "folder.nl/page/*": leaf,
        "single.nl/": links("/private", "/password", *PAGES),
        "single.nl/private": FORBIDDEN,
        "single.nl/password": response("", 401, headers=['WWW-Authenticate: Basic realm="a"']),
        "single.nl/page/*": leaf,
        "closed.nl/*": FORBIDDEN,
        "forever.nl/*": banning(FORBIDDEN, 1, 10**6, [f"/page/{n}" for n in range(90)]),
        **{f"{host}/robots.txt": text() for host in (*BANS, "forever.nl")},
    }
    seeds = sorted({f"http://{key.partition('/')[0]}/" for key in web})
    run = new_module_job(web, seeds, ARCHIVER_RETRY_DELAY=RETRY_DELAY).run()
    run.assert_sound()
    return run


@pytest.mark.parametrize("host", BANS)
def test_a_ban_is_waited_out_and_the_host_stays_slower(run, host):
    assert all(b"Served" in run.capture(host + path).block for path in PAGES)
    waits = pauses(run.visits_to(host))
    assert max(waits) >= 8 * RETRY_DELAY and min(waits[-5:]) >= 2 * RETRY_DELAY / 15


def test_a_seed_that_is_refused_at_first_is_tried_again(run):
    assert run.capture("late.nl/").status == 200


def test_a_forbidden_page_is_archived_after_few_tries(run):
    assert [run.capture(f"single.nl/{name}").status for name in ("private", "password")] == [403, 401]
    assert run.asked.count("single.nl/private") <= 3 and run.asked.count("single.nl/password") == 1


def test_a_forbidden_folder_is_archived_without_endless_retries(run):
    assert all(run.capture(f"folder.nl/private/{n}").status == 403 for n in range(60))
    assert all(run.capture(f"folder.nl{path}").status == 200 for path in PAGES)
    assert len(run.visits_to("folder.nl/private/")) < 3 * 60


def test_a_site_that_refuses_everything_is_archived_as_such(run):
    assert run.capture("closed.nl/").status == 403 and run.asked.count("closed.nl/") == 3


def test_a_ban_that_lasts_ends_the_site(run):
    assert len(run.visits_to("forever.nl")) < 50
    assert {run.capture(key).status for key in run.captured("forever.nl/page/")} == {403}
