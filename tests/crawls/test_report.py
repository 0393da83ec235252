import shutil

import pytest

from archiver.crawls.control import Command, save_commands
from archiver.crawls.report import announce_report, write_report
from archiver.curation.merge.collections import merge
from archiver.errors import ArchiverError
from archiver.web.http.head import Head
from archiver.web.markup.text import PageText
from archiver.web.pages.placeholders import placeholder_of
from support.browser import chromium, opened
from support.command import answered, invoke

MARKUP = "=<img src=x onerror=alert(1)>, café"
WEB = {
    **{f"s{n}.nl/": f"<title>Site {n}</title><p>Welkom" for n in range(6)},
    "odd.nl/": f"<title>{MARKUP}</title><p>x",
    "wall.nl/": "<title>Just a moment...</title><script>window._cf_chl_opt={}</script>",
    "sale.nl/": "<h1>Deze domeinnaam is te koop</h1>",
}


@pytest.fixture(scope="module")
def run(new_module_job):
    return new_module_job(WEB, [f"http://{key}" for key in (*WEB, "gone.nl/")]).run()


def reported(collection, *words):
    return answered("report", collection, "--json", *words)


def test_the_page_sorts_searches_and_keeps_markup_as_text(run):
    with chromium() as browser, opened(browser, run.crawls[0] / "report.html") as page:
        seeds = page.locator("#table-seeds")
        seeds.get_by_role("button", name="Seed", exact=True).click()
        assert seeds.locator("td").first.inner_text() == "http://gone.nl/"
        seeds.get_by_label("Search").fill("cafe")
        assert seeds.locator("td:nth-child(3)").all_inner_texts() == [MARKUP]


def test_heritrix_reports(run):
    lines = (run.crawls[0] / "reports/seeds-report.txt").read_text().splitlines()
    assert lines[:2] == ["[code] [status] [seed] [redirect]", "404 CRAWLED http://gone.nl/"]
    hosts = (run.crawls[0] / "reports/hosts-report.txt").read_text().splitlines()
    assert [len(line.split()) for line in hosts] == [11] * 11


def test_findings_survive_a_merge_and_a_crash(run, tmp_path):
    found = reported(run.collection, "--csv", str(tmp_path))["attention"]
    assert {name: [row[0] for row in rows] for name, rows in found.items()} == {
        "failed-seeds": ["http://gone.nl/"],
        "challenge": ["http://wall.nl/"],
        "parked": ["http://sale.nl/"],
    }
    assert f"'{MARKUP}" in (tmp_path / "seeds.csv").read_text()
    merge([run.collection], merged := tmp_path / "merged")
    assert reported(merged)["attention"] == found
    next(merged.glob("crawls/*/summary.json")).unlink()
    crashed = reported(merged)
    assert len(crashed["attention"].pop("pending")) == 7  # the log cannot say that they were finished
    assert (crashed["state"], crashed["attention"]) == ("interrupted", found)


@pytest.mark.parametrize(("option", "place"), [("--out", "archive"), ("--csv", "links")])
def test_it_is_not_written_among_the_files_of_the_collection(run, option, place):
    with pytest.raises(ArchiverError, match="the collection's own files"):
        reported(run.collection, option, str(run.collection / place / "more"))


def test_a_failure_is_only_said(run, tmp_path):
    shutil.copy(run.crawls[0] / "crawl.log", tmp_path)
    (tmp_path / "report.html").mkdir()
    assert "could not be written" in announce_report(tmp_path)


@pytest.mark.parametrize(
    ("markup", "text", "note"),
    [
        ("<p>", "Please verify you are human", "challenge:captcha"),
        ("<p>", "example.nl is for sale", "parked:notice"),
        ("<textarea>", "Contact. Verify you are human", ""),
        ("<code>_cf_chl_opt</code>", "Look for _cf_chl_opt", ""),
        ("<p>", "This domain is for sale, it said. " * 60, ""),
        ("<p>", "Dit huis is te koop", ""),
    ],
)
def test_placeholders(markup, text, note):
    assert (
        placeholder_of(Head(200, {"content-type": ["text/html"]}), markup.encode(), PageText(text), [])
        == note
    )


def test_changes_are_listed(tmp_path):
    save_commands(tmp_path, [Command("1", "2025-03-01T12:00:00Z", "an", "exclude", {"patterns": ["a.nl"]})])
    assert "patterns: a.nl" in write_report(tmp_path).read_text()


def test_a_broad_crawl_lists_the_seeds_that_a_command_added(new_job):
    job = new_job(WEB, ["http://s0.nl/"], spider="nl_broad", crawl="c")
    job.run()
    invoke("control", str(job.collection), "add-seeds", "http://gone.nl/")
    job.run()
    assert reported(job.collection)["attention"]["failed-seeds"] == [
        ["http://gone.nl/", "Its page gives an error: Not found (404)."]
    ]


def test_the_page_cuts_a_very_long_table_and_says_where_the_rest_is():
    from archiver.report.html import render
    from archiver.report.model import Column, Report, Section, Table

    table = Table("seeds", "Seeds", [Column("Seed")], [[f"row-{n}."] for n in range(1, 10_002)])
    page = render(Report("Crawl", [Section("Seeds", [table])], csv_command="archiver report --csv DIR"))
    assert "row-10000." in page
    assert "row-10001." not in page
    assert "first 10,000 of 10,001 rows. <code>archiver report --csv DIR</code>" in page
