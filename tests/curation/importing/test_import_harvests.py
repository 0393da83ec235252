"""Harvests are told apart by what their files say, and by date."""

import pytest

from archiver.collection.layout import Collection
from archiver.crawls.folder import Crawl
from archiver.errors import ArchiverError
from support.archives import arc, warc
from support.imports import put, run, wacz, warcinfo

NEWS = "software: Heritrix/3.4\nisPartOf: Nieuws België\n"
SUITE = "isPartOf: default\nharvestInfo.origHarvestDefinitionName: Broad\nharvestInfo.harvestNum: {}\n"


def file(day, page, info="", name="data.warc.gz"):
    return (warcinfo(info, name) if info else b"") + warc(page, WARC_Date=f"{day}T12:00:00Z")


CASES = {
    "by date": (
        [file("2008-04-30", 1), file("2008-05-02", 2), file("2009-04-30", 3)],
        {"imported-20080430": 2, "imported-20090430": 1},
    ),
    "two jobs at once": (
        [file("2020-01-01", 1, NEWS), file("2020-01-01", 2, "isPartOf: ../sport\n")],
        {"nieuws-belgie-20200101": 1, "sport-20200101": 1},
    ),
    "a daily job": (
        [file("2020-01-01", 1, NEWS), file("2020-01-02", 1, NEWS), file("2020-01-02", 2, NEWS)],
        {"nieuws-belgie-20200101": 1, "nieuws-belgie-20200102": 2},
    ),
    "a paused job, and its next run": (
        [
            file("2020-01-01", 1, NEWS, "N-20200101120000-00000-host.warc.gz"),
            file("2020-01-20", 2, NEWS, "N-20200120120000-00001-host.warc.gz"),
            file("2020-02-01", 3, NEWS, "N-20200201120000-00000-host.warc.gz"),
        ],
        {"nieuws-belgie-20200101": 2, "nieuws-belgie-20200201": 1},
    ),
    "a file of many years": (
        [file("2008-01-01", 1) + file("2020-01-01", 1), file("2010-01-01", 2), file("2015-01-01", 3)],
        {"imported-20080101": 1, "imported-20100101": 1, "imported-20150101": 1},
    ),
    "NetarchiveSuite": (
        [file(f"2020-0{month}-01", month, SUITE.format(run)) for month, run in ((1, 7), (4, 7), (5, 8))],
        {"broad-7-20200101": 2, "broad-8-20200501": 1},
    ),
    "an ARC of NetarchiveSuite": (
        [arc(0, b"1 1 Archive\n", "filedesc://12-34-20080430204825-00000-host.arc") + arc(1)],
        {"harvest-34-20080430": 1},
    ),
    "wget": (
        [file("2020-01-01", 1, 'wget-arguments: "-r" "--warc-file=out/blog" "http://a.example/"\n')],
        {"blog-20200101": 1},
    ),
    "a WACZ": ([wacz(file("2020-01-01", 1, NEWS))], {"elections-20200101": 1}),
}


@pytest.mark.parametrize("is_one_by_one", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_harvests(tmp_path, case, is_one_by_one):
    files, expected = CASES[case]
    for number, data in enumerate(files):
        path = put(tmp_path / f"in/{number}.warc", data)
        if is_one_by_one:
            run(tmp_path / "c", path)
    harvests = run(tmp_path / "c", tmp_path / "in")["harvests"]
    assert {name: about["files"] for name, about in harvests.items()} == expected


def test_a_harvest_can_be_named_but_not_shared_with_a_crawl(tmp_path):
    files = [put(tmp_path / str(year), file(f"{year}-01-01", 1)) for year in (2008, 2012)]
    about = run(tmp_path / "c", *files, "--crawl", "old")["harvests"]["old"]
    assert (about["first"], about["last"]) == ("2008-01-01T12:00:00Z", "2012-01-01T12:00:00Z")
    collection, job = Collection(tmp_path / "c"), {"spider": "seeds_deep", "store": "sqlite"}
    with pytest.raises(ArchiverError, match="imported harvest"):
        Crawl.acquire(collection, "old", job)
    Crawl.acquire(collection, "own", job).release()
    with pytest.raises(ArchiverError, match="another name"):
        run(collection.root, *files, "--crawl", "own")
