"""A patch finishes the sites that a frame or a sitemap brought into its harvest."""

import pytest

from support.sites import leaf
from support.web import links, response

PAGES = [f"http://isp.com/koor/{n}" for n in range(6)]
WEB = {
    "frame.nl/": '<frameset rows="100%,*"><frame src="http://isp.com/koor/"></frameset>',
    "isp.com/koor/": links(*PAGES, "/other/"),
    "isp.com/maps/all.xml": response(
        f"<urlset>{''.join(f'<loc>{url}</loc>' for url in PAGES)}</urlset>", mime="text/xml"
    ),
    "isp.com/koor/*": lambda visit: leaf(visit) + links(f"http://cdn.com{visit.target}.pdf", "/other/"),
}


@pytest.mark.parametrize("seed", ["http://frame.nl/", "http://isp.com/maps/all.xml"])
def test_a_patch_reaches_what_the_seed_brought(new_job, seed):
    job = new_job(WEB, [seed])
    first = job.run(CLOSESPIDER_PAGECOUNT=5, DOWNLOAD_DELAY=0.05)
    wanted = {key for n in range(6) for key in (f"isp.com/koor/{n}", f"cdn.com/koor/{n}.pdf")}
    assert wanted - set(first.asked)
    job.spider = "patch"
    patch = job.run(**dict.fromkeys(job.options.keys() - {"collection"}))
    assert wanted <= set(job.site.asked), patch.output
    assert "isp.com/other/" not in job.site.asked


@pytest.mark.slow
def test_a_patch_keeps_to_the_bytes_that_its_harvest_left(new_job):
    def page(visit):
        return leaf(visit) + f"<!-- {'x' * 100_000} -->"

    hosts, paths = ("own.nl", "shared.nl"), [f"/{n}" for n in range(9)]
    web = {f"{host}/": links(*paths) for host in hosts}
    web |= {f"{host}{path}": page for host in hosts for path in paths}
    job = new_job(web, ["url,max_bytes", "http://own.nl/,450000", "http://shared.nl/,"])
    settings = {"ARCHIVER_DOMAIN_MAX_BYTES": 550_000, "DOWNLOAD_DELAY": 0.1}

    def held():
        return [sum(f"{host}{path}" in job.site.asked for path in paths) for host in hosts]

    job.run(CLOSESPIDER_PAGECOUNT=7, **settings)
    assert 0 < max(held()) < 5
    job.spider = "patch"
    job.run(**dict.fromkeys(job.options.keys() - {"collection"}) | settings)
    assert held() == [5, 6]
