"""A login, a browser and two processes behind Squid, which alone knows the sites' names."""

import pytest

from support.command import printed
from support.members import SPELLINGS, Club, everything_in, login
from support.proxy import LOGIN, SECRETS, squid
from support.web import Site, links, response


@pytest.mark.slow
@pytest.mark.chromium
def test_they_work_together_and_a_sites_own_errors_are_archived(new_job):
    club = Club(extra='<script>fetch("/da" + "ta", {method: "POST", body: "page=1"})</script>')
    errors = (403, 502, 503)
    with Site() as site, squid(["a.onion", "b.onion"]) as proxy:
        a, b = (f"{name}.onion:{site.port}" for name in "ab")
        site.routes |= {f"{a}/*": club, f"{b}/": links(*(f"/{status}" for status in errors))}
        site.routes |= {f"{b}/{status}": response("the site's own", status) for status in errors}
        job = new_job(site, [f"http://{a}/", f"http://{b}/"], ARCHIVER_CONNECT_TO=None, render="auto")
        logins = job.write("logins.toml", login(f"http://{a}/"))
        run = job.run(env={"http_proxy": f"{LOGIN}@{proxy}"}, logins=logins, ARCHIVER_PROCESSES=2)
    run.assert_sound()
    assert "/data" in club.served and run.seed(f"{a}/")["outcome"] == "complete"
    assert [run.captures[f"{b}/{status}"][-1].status for status in errors] == [*errors]
    assert "POST" in printed("why", run.collection, f"http://{a}/data")
    written = everything_in(run.collection) + run.output.encode()
    assert [each for each in (*SECRETS, *SPELLINGS, *club.issued) if each.encode() in written] == []
