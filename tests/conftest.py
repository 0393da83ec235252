import os
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("support")

from support.crawl import NO_VECTORS, Job  # noqa: E402
from support.programs import need_chromium  # noqa: E402
from support.web import Site  # noqa: E402

OPTIONAL = ("slow", "spark")  # each is a marker, and the option that adds its tests
# These go first, so that no worker ends with a long file while the others are done.
LONGEST = ("test_workers", "test_scrapyd", "tests/frontier/", "tests/demo/", "tests/e2e/", "tests/curation/")


def pytest_addoption(parser):
    for name in OPTIONAL:
        parser.addoption(f"--{name}", action="store_true", help=f"also run the tests marked {name}")


def pytest_configure(config):
    # No test downloads word vectors, or is changed by those that this machine has.
    os.environ["ARCHIVER_VECTORS_DIR"] = str(NO_VECTORS)
    for name in OPTIONAL:
        config.addinivalue_line("markers", f"{name}: runs only with --{name}")
    config.addinivalue_line("markers", "chromium: renders pages, so it is skipped without Chromium")


def pytest_runtest_setup(item):
    if item.get_closest_marker("chromium"):
        need_chromium()


def pytest_collection_modifyitems(config, items):
    for name in OPTIONAL:
        if not config.getoption(name):
            config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker(name)])
            items[:] = [item for item in items if not item.get_closest_marker(name)]
    items.sort(key=lambda item: min((n for n, part in enumerate(LONGEST) if part in item.nodeid), default=99))


def pytest_make_parametrize_id(val, argname):
    """gzip writes the time into its output, and xdist needs the same names in every process."""
    return argname if isinstance(val, bytes) else None


def _jobs(tmp_path_factory):
    with ExitStack() as stack:

        def new_job(web, seeds, **options):
            """A Job in a folder of its own. `web` is a table of routes, or a Site that is already open."""
            site = web if isinstance(web, Site) else stack.enter_context(Site(web))
            job = Job(tmp_path_factory.mktemp("job"), site, seeds, **options)
            job.forks = True
            stack.callback(job.close)
            return job

        yield new_job


new_job = pytest.fixture(_jobs, name="new_job")
new_module_job = pytest.fixture(_jobs, name="new_module_job", scope="module")
