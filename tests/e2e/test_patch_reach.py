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
