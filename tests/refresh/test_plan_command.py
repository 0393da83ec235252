import csv
from pathlib import Path

import pytest

from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from support.captures import NOON, exchange, harvest
from support.command import answered, invoke

FIVE = "url,rate\n" + "".join(f"https://a.nl/{rate},{rate}\n" for rate in (5, 1, 2, 3, 4))


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, rates=FIVE, encoding="utf-8"):
        Path("rates.csv").write_text(rates, encoding)
        return answered("refresh", "plan", "--rates", "rates.csv", "--budget", "5", *arguments)

    return run


def test_json_keeps_the_order_and_stays_valid_when_age_is_unbounded(run):
    result = run("--policy", "freshness", "--json")
    assert result["frequencies"] == pytest.approx([0, 1.15, 1.36, 1.35, 1.14], abs=0.006)
    assert (result["age"], result["unvisited"]) == (None, 1)
    assert result["freshness"] > result["uniform"]["freshness"]


def test_the_table_says_what_was_given_up_or_not_spent(run):
    assert "Given up:  1 page; set --max-interval" in run("--policy", "freshness")
    assert "only 2.5 fetches a day" in run("--min-interval", "2")


@pytest.mark.parametrize("interval", ["2", "2d", "48h", "48:00:00"])
def test_a_bare_interval_is_days(run, interval):
    assert run("--policy", "freshness", "--max-interval", interval, "--json")["frequencies"][0] == 0.5


@pytest.mark.parametrize(
    ("rates", "encoding"),
    [
        ("Rates, 2025\n\nWeight;URL;Change rate\n3;a;1,250\n;;\n;b;0,5\n", "utf-8-sig"),
        ("url\tnote\trate\tweight\r\n# none\r\na\t\t1.25\t3\r\nb\té\t5e-1\r\n", "utf-16"),
    ],
)
def test_files_from_spreadsheets(run, rates, encoding):
    plain = run("--json", rates="url,rate,weight\na,1.25,3\nb,0.5,1\n")
    assert run("--json", rates=rates, encoding=encoding) == plain
    assert plain != run("--json", rates="url,rate\na,1.25\nb,0.5\n")


@pytest.mark.parametrize(
    ("rates", "message"),
    [
        ("url,rate\na,1\n\nb,often\n", "line 4: the rate 'often' is not a number"),
        ("url,rate\na,-1\n", "line 2: the rate '-1'"),
        ("url,rate\na,0,5\n", "line 2: more cells than the header"),
        ('url,rate\na,"1,250"\n', "two ways"),
        ('url,rate\n"a,1\nb",2\n', "quote left open"),
        ("url,rate\na,1\nTotal,1\n", "line 3: this is a total"),
        ("url,rate\n", "no rows"),
        ("a,1\n", "needs a header row"),
    ],
)
def test_bad_files(run, rates, message):
    with pytest.raises(ArchiverError, match=message):
        run(rates=rates)


def test_out_keeps_text_as_text_and_can_be_read_again(run):
    first = run("--out", "plan.csv", "--policy", "age", "--json", rates='url,rate\n=1+1,0\n"a,b",2\n')
    text = Path("plan.csv").read_text()
    rows = [(row["url"], row["frequency"], row["interval_days"]) for row in csv.DictReader(text.splitlines())]
    assert rows == [("'=1+1", "0", ""), ("a,b", "5", "0.2")]
    assert run("--policy", "age", "--json", rates=text) == first
    with pytest.raises(ArchiverError, match="will not be overwritten"):
        run("--out", "./rates.csv")


def test_plot(run):
    run("--plot", "plan.svg", rates="url,rate\na,0\nb,0.001\nc,10\n")
    assert "Changes a day" in Path("plan.svg").read_text()


def test_a_collection_gives_its_own_rates(tmp_path):
    collection, out = Collection.create(tmp_path / "collection"), tmp_path / "plan.csv"
    command = ["refresh", "plan", str(collection.root), "--budget", "2", "--out", str(out)]
    with pytest.raises(ArchiverError, match="holds no pages"):
        invoke(*command)
    visits = [
        exchange(f"http://a.nl/{name}", body, started=NOON + day * 86_400)
        for day, news in enumerate([b"Storm", b"Flood", b"Frost", b"Thaw"])
        for name, body in (("news", news), ("about", b"About us"))
    ]
    harvest(collection, visits)
    assert invoke(*command).exit_code == 0
    rows = {row["url"]: row for row in csv.DictReader(out.read_text().splitlines())}
    for column in ("rate", "frequency"):
        assert float(rows["http://a.nl/news"][column]) > float(rows["http://a.nl/about"][column]) > 0
