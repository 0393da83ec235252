"""The commands of the curator's guides succeed, on a harvest of the demo's web."""

import re
import shutil

import pytest

from archiver.demo.server import serving
from archiver.demo.sites import all_sites
from archiver.demo.sites.house_style import BAKERY, MUSEUM
from manual.reader import Step, Terminal, steps_of
from support.programs import need

pytestmark = pytest.mark.slow

GUIDES = (
    "selective seeds steering traps deduplication report qa why replay takedowns export operations heritrix"
)
REPLACEMENTS = {"https://example.org": f"http://{MUSEUM}", "archiver replay": "archiver replay --port 0"}
# These install software or need scrapyd, which has tests of its own.
NOT_RUN = re.compile(r"^(make|sudo|archiver schedule (up|once|cancel)) ", re.M)
HARVEST = "archiver crawl seeds_deep -a seeds=my-sites.csv -a collection=collections/mine -a crawl=march"


@pytest.fixture(scope="module")
def harvested(tmp_path_factory):
    terminal = Terminal(tmp_path_factory.mktemp("guides"))
    seeds = f"http://{MUSEUM}/\nhttp://{BAKERY}/\n"
    with serving(all_sites()) as port:
        terminal.use_settings(
            ARCHIVER_CONNECT_TO=f"*=127.0.0.1:{port}", DOWNLOAD_DELAY=0, ARCHIVER_IP_DELAY=0
        )
        terminal.run(Step(HARVEST, {"my-sites.csv": seeds, "seeds.txt": f"http://{BAKERY}/\n"}))
        yield terminal


@pytest.mark.parametrize("guide", GUIDES.split())
def test_a_guide_can_be_followed(guide, harvested, tmp_path):
    terminal = Terminal(shutil.copytree(harvested.folder, tmp_path / guide))
    terminal.environment = harvested.environment
    steps = [
        step for step in steps_of(f"guides/{guide}.md", REPLACEMENTS) if not NOT_RUN.search(step.commands)
    ]
    assert steps
    for step in steps:
        if step.commands.startswith("archiver replay"):
            need(shutil.which("wayback"), "pywb's wayback on the PATH")
            with terminal.running(step) as output:
                assert f"/http://{MUSEUM}/" in output
        else:
            terminal.run(step)
