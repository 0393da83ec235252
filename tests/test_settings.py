import re
from pathlib import Path

from archiver import settings

DOCUMENTED = dict(
    re.findall(
        r"^\| `([A-Z_]+)` \| (.*?) \|",
        (Path(__file__).parents[1] / "docs/reference/settings.md").read_text(),
        re.M,
    )
)


def test_the_reference_lists_every_setting_of_ours():
    ours = {name for name in dir(settings) if name.startswith("ARCHIVER_")}
    assert ours == {name for name in DOCUMENTED if name.startswith("ARCHIVER_")}


def test_the_reference_gives_the_real_defaults():
    for name, shown in DOCUMENTED.items():
        if hasattr(settings, name) and not isinstance(default := getattr(settings, name), dict):
            assert shown == ("none" if default is None else f"`{default}`"), name
