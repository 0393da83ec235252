import json

import pytest

from archiver.crawls.kept_lists import kept_seeds
from archiver.seeds import Seed

LIST = """url;max_bytes;exclude
https://a.nl/;;
https://-b.nl/;;
https://c.nl/cafÃ©;;
https://d.nl/?password=x;;
https://e.nl/;1,500;
https://f.nl/;;-g.nl
https://h.nl/?password=***;;
"""


@pytest.mark.parametrize(("state", "lines"), [({}, [2, 3, 4, 5, 6, 7]), ({"seed_rules": 2}, [2])])
def test_a_kept_list_has_the_seeds_that_its_crawl_had(tmp_path, state, lines):
    (tmp_path / "crawl.json").write_text(json.dumps({"format_version": 1, **state}))
    (copy := tmp_path / "seeds.csv").write_text(LIST, encoding="utf-8")
    assert [seed.line for seed in kept_seeds(copy) if isinstance(seed, Seed)] == lines
