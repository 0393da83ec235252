"""A real MediaWiki, as Debian ships it, is harvested whole and content first, given only its address."""

import shutil

import pytest

from support.mediawiki import ARTICLES, ORPHAN, SOFTWARE, mediawiki
from support.programs import need


@pytest.mark.slow
def test_the_articles_come_first_and_the_tool_pages_end(new_job, tmp_path):
    need(SOFTWARE.is_dir() and shutil.which("php"), "MediaWiki: see .ci/run")
    with mediawiki(tmp_path) as address:
        job = new_job({}, ["http://wiki.nl/"], connect_to=[f"wiki.nl:80={address}"], ARCHIVER_GUESS_URLS=True)
        run = job.start(CLOSESPIDER_PAGECOUNT=2000).wait(600)
    run.assert_sound()
    pages = [line.url for line in run.log if line.status == 200 and line.mime == "text/html"]
    assert max(pages.index(f"http://wiki.nl/index.php/{title}") for title in ARTICLES) < 40
    assert f"http://wiki.nl/index.php/{ORPHAN}" in pages
    assert len(pages) < 700
    assert [seed["outcome"] for seed in run.archiver("qa")["seeds"]] == ["complete"]
