import json
from itertools import islice, pairwise

import pytest

from archiver.errors import ArchiverError
from archiver.inputs.units import parse_duration
from archiver.node.check import read_checked_jobs
from archiver.schedule.jobs import read_jobs
from archiver.schedule.state import JobRecord, NodeJob, Run, StateFile, Status
from support.crawl import ROOT

DEFAULTS = '[defaults]\ntimezone = "Europe/Amsterdam"\nspider = "seeds_deep"\ncron = "@daily"\n'


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.delenv("REDIS_URL", raising=False)
    monkeypatch.setenv("SCRAPY_SETTINGS_MODULE", "archiver.settings")

    def read(lines, defaults=DEFAULTS, encoding="utf-8"):
        (path := tmp_path / "schedule.toml").write_text(f"{defaults}[jobs.news]\n{lines}\n", encoding)
        return read_checked_jobs(path)[0]

    return read


def test_a_job_adds_to_the_defaults(read):
    job = read(
        "settings = { DOWNLOAD_DELAY = 0.5, ARCHIVER_DOMAIN_MAX_PAGES = 10.000, COOKIES_ENABLED = false }",
        DEFAULTS + 'settings = { DOWNLOAD_DELAY = 9, DEFAULT_REQUEST_HEADERS = { Accept = "*/*" } }\n',
        encoding="utf-8-sig",
    )
    assert job.settings == {
        "DOWNLOAD_DELAY": "0.5",
        "DEFAULT_REQUEST_HEADERS": '{"Accept": "*/*"}',
        "ARCHIVER_DOMAIN_MAX_PAGES": "10.000",
        "COOKIES_ENABLED": "False",
    }


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('cron = "0 25 * * *"', "key cron: .* bad hour"),
        ("cron = 0 1 * * *", "key cron: "),
        ('cronn = "0 1 * * *"', "key cronn: .*did you mean cron"),
        ('timezone = "amsterdam"', "key timezone: .*did you mean Europe/Amsterdam"),
        ('spider = "seed_deep"', "key spider: .*did you mean seeds_deep"),
        ("nodes = []", "key nodes: "),
        ('nodes = "localhost:6800"', "key nodes: write each node as a URL"),
        ('nodes = ["http://a:6800", "http://A:6800/"]', "key nodes: .*each once"),
        ('nodes = ["http://a:6800", "http://b:6800"]', "key nodes: .*REDIS_URL"),
        ('resume_after = "soon"', "key resume_after: "),
        ('arguments = "a=b"', "key arguments: it must be a table"),
        ('arguments.crawl = "x"', "key arguments: crawl: "),
        ('arguments.max_duration = "long"', "argument max_duration: "),
        ('arguments.seed = "x"', "no argument seed: did you mean seeds"),
        ('settings.LOG_FILE = "x"', "key settings: LOG_FILE: "),
        ('settings.DOWNLOAD_DELAY = "slow"', "setting DOWNLOAD_DELAY: "),
        ("settings.ARCHIVER_PROCESES = 2", "did you mean ARCHIVER_PROCESSES"),
    ],
)
def test_a_mistake_is_reported_with_its_job_and_key(read, lines, message):
    with pytest.raises(ArchiverError, match=f"job news, .*{message}"):
        read(lines)


def test_a_missing_key_is_reported(read):
    with pytest.raises(ArchiverError, match="job news, key timezone: it is missing"):
        read('cron = "@daily"', defaults="")


@pytest.mark.parametrize(
    "lines",
    [
        'settings.REDIS_URL = "redis://:hunter2@db"',
        'settings.REDIS_URL = "redis://me:hunter2/x@db"',
        'settings.REDIS_URL = "unix:///run/redis?password=hunter2"',
        'settings.REDIS_URL = "redis://:hunter2@db',
        'settings.REDIS_PARAMS = { password = "hunter2" }',
        'nodes = "http://me:hunter2@node"',
    ],
)
def test_a_password_is_refused_and_not_repeated(read, lines):
    with pytest.raises(ArchiverError, match="job news") as caught:
        read(lines)
    assert "hunter2" not in str(caught.value)


def test_several_nodes_take_redis_from_the_settings_or_the_environment(read, monkeypatch):
    nodes = 'nodes = ["http://a:6800", "http://b:6800"]\n'
    assert len(read(nodes + 'settings.REDIS_URL = "redis://db:6379"').nodes) == 2
    monkeypatch.setenv("REDIS_URL", "redis://:hunter2@db")
    assert "hunter2" not in repr(read(nodes))


def test_the_shipped_schedule_covers_every_frequency_and_is_never_late(monkeypatch):
    monkeypatch.setenv("SCRAPY_SETTINGS_MODULE", "archiver.settings")
    path = ROOT / "deploy/schedule.toml"
    frequencies = ["daily", "weekly", "monthly", "quarterly", "biannual", "yearly"]
    assert [(job.spider, job.arguments.get("frequency")) for job in read_checked_jobs(path)] == [
        *(("seeds_deep", frequency) for frequency in frequencies),
        ("nl_broad", None),
    ]
    for job in read_jobs(path):
        gaps = [later - earlier for earlier, later in pairwise(islice(job.calendar.after(1.8e9), 400))]
        assert parse_duration(job.arguments["max_duration"]) < min(gaps)


def test_the_state_survives_and_a_newer_or_damaged_one_is_refused(tmp_path):
    state = StateFile(tmp_path / "state.json")
    run = Run("c", (NodeJob("http://a", "seeds_deep", 5, Status.RUNNING, totals={"urls": 1}),), True, 7)
    state.save(records := {"a": JobRecord("x", 1, run), "b": JobRecord("y", 2)})
    assert state.load() == records
    for text, message in ((json.dumps({"format_version": 2}), "upgrade archiver"), ("[", "damaged")):
        state.path.write_text(text)
        with pytest.raises(ArchiverError, match=message):
            state.load()


@pytest.mark.parametrize(
    "lines",
    [
        'spider = "refresh"\narguments = { collection = "collections/later", budget = 5 }',
        'spider = "patch"\narguments = { collection = "/on/a/node", urls = "urls.txt" }',
        'spider = "focused"\narguments = { topic = "topics/heron.toml" }',
        'spider = "focused"\narguments = { topic = "topics/french.toml", keywords = "the" }',
        'spider = "focused"\narguments = { keywords = "heron" }',
        'settings.ARCHIVER_BASELINE = "/on/a/node.cdx"',
    ],
)
def test_what_lies_on_the_nodes_is_not_opened(read, lines):
    assert read(lines).name == "news"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("budget = 5", "which collection"),
        ('collection = "later"', "how many fetches"),
        ('collection = "later", budget = 5, mode = "stedy"', "did you mean steady"),
    ],
)
def test_a_refresh_is_checked_without_its_collection(read, arguments, message):
    with pytest.raises(ArchiverError, match=message):
        read(f'spider = "refresh"\narguments = {{ {arguments} }}')


@pytest.mark.parametrize(
    ("spider", "arguments", "message"),
    [
        ("patch", 'seed = "a.nl"', "which collection"),
        ("patch", 'collection = "later", seeds = "seeds.txt"', "from its harvest"),
        ("focused", 'keywords = "the"', "the topic is empty"),
        ("focused", 'topic = "later.toml", keywords = ",,"', "the topic is empty"),
        ("focused", 'topic = "later.toml", keywords = "a b"', "the topic is empty"),
        ("focused", 'order = "bfs"', "takes no order"),
        ("nl_broad", 'tlds = "n l/"', "tlds"),
        ("nl_broad", 'order = "opik"', "did you mean opic"),
    ],
)
def test_each_spider_checks_its_own_arguments(read, spider, arguments, message):
    with pytest.raises(ArchiverError, match=message):
        read(f'spider = "{spider}"\narguments = {{ {arguments} }}')


def test_a_mistyped_strategy_is_refused(read):
    with pytest.raises(ArchiverError, match="did you mean shark"):
        read('spider = "focused"\narguments = { keywords = "heron", strategy = "sharc" }')
