"""The steps of the demo: serve the web, crawl it with the real spiders, check and show the result."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from archiver.analysis.extras import require
from archiver.analysis.topics.plan import Plan
from archiver.analysis.topics.report import build_report
from archiver.analysis.topics.study import run_study
from archiver.collection.layout import Collection
from archiver.crawls.folder import LOG, crawls_of, summary_of
from archiver.crawls.log import LogLine, parse_line
from archiver.curation.integrity.verify import verify
from archiver.curation.why import explain
from archiver.demo.captured import describe_captures
from archiver.demo.domains import describe_domains
from archiver.demo.rendered import describe_renders
from archiver.demo.server import serving
from archiver.demo.sites import all_sites
from archiver.demo.sites.house_style import MUNICIPALITY
from archiver.errors import ArchiverError
from archiver.report.html import write_html
from archiver.terminal import counted, printable

SEEDS = Path(__file__).with_name("seeds.csv")
TOPICS = Path(__file__).with_name("topics.txt")
SETTINGS = {
    "ARCHIVER_CONTACT": "https://archief.example/demo",
    "ARCHIVER_PROXY": "none",
    "DOWNLOAD_DELAY": "0.1",
    "ARCHIVER_IP_DELAY": "0.01",
    "ARCHIVER_TRAP_PATIENCE": "12",
}
BROAD = "broad"  # the second collection's folder, in the first
DOMAIN_QUOTA = 40


def run_demo(folder: Path) -> None:
    collection = Collection.create(folder)
    broad = Collection.create(folder / BROAD)
    with serving(all_sites()) as port:
        _step(
            "Serving the web of Verzinseldam, a town that does not exist",
            f"A municipality, a newspaper, a museum, a library and more, on 127.0.0.1:{port}.",
        )
        _step("Harvesting it with seeds_deep", f"Seeds: {SEEDS}")
        harvest = _crawl("seeds_deep", collection, port)
        _step("What was captured", *describe_captures(_log(harvest)))
        _step("What the browser found", *describe_renders(_log(harvest)))
        _step(
            "Crawling all of its .nl with nl_broad",
            f"From the same seeds, best pages first, with a quota of {DOMAIN_QUOTA} pages for each domain.",
        )
        crawl = _crawl("nl_broad", broad, port, ARCHIVER_DOMAIN_MAX_PAGES=str(DOMAIN_QUOTA))
    summary = summary_of(crawl)
    _step("What each domain got", *describe_domains(summary, _log(crawl)))
    _step(
        "Checking every record, digest, index line and link",
        f"seeds_deep: {_verified(collection)}",
        f"nl_broad:   {_verified(broad)}",
    )
    _step(f"Where it lies: {collection.root}", *_contents(collection))
    _step("Comparing the two crawls by their anchor text", *_compared(collection, broad))
    _step("To compare crawl orders on its links", f"archiver simulate {shlex.quote(str(broad.root))}")
    _step("Asking why a page is missing", *_why(collection, f"http://{MUNICIPALITY}/loket/inloggen"))
    _step("The harvest's report, to open in a browser", str(harvest / "report.html"))
    _step("To browse the harvest itself", f"archiver replay {shlex.quote(str(collection.root))}")


def _crawl(spider: str, collection: Collection, port: int, **settings: str) -> Path:
    """Runs a spider as a user would, and gives the crawl's folder."""
    command = [sys.executable, "-m", "archiver", "crawl", spider]
    command += ["-a", f"seeds={SEEDS}", "-a", f"collection={collection.root}"]
    for name, value in {"ARCHIVER_CONNECT_TO": f"*=127.0.0.1:{port}", **SETTINGS, **settings}.items():
        command += ["-s", f"{name}={value}"]
    with subprocess.Popen(command, env=os.environ | {"SCRAPY_SETTINGS_MODULE": "archiver.settings"}) as crawl:
        try:
            crawl.wait()
        except KeyboardInterrupt:
            crawl.wait()  # Ctrl-C reached the crawl too, and it needs the server until it has stopped
            raise
    if crawl.returncode:
        raise ArchiverError(f"the demo's crawl failed with status {crawl.returncode}; its output is above")
    return max(crawls_of(collection, LOG), key=lambda crawl: (crawl / LOG).stat().st_mtime_ns)


def _log(crawl: Path) -> list[LogLine]:
    return [line for line in map(parse_line, (crawl / LOG).read_text("utf-8").splitlines()) if line]


def _verified(collection: Collection) -> str:
    result = verify(collection)
    if not result.ok:
        raise ArchiverError(f"{result.problems[0]}; `archiver verify {collection.root}` tells more")
    sizes = (counted(result.counts[f"{noun.lower()}s"], noun) for noun in ("WARC", "capture", "link"))
    return f"All is sound. The collection holds {', '.join(sizes)}."


def _compared(selective: Collection, broad: Collection) -> list[str]:
    try:
        require("duckdb")
    except ArchiverError as error:
        return [f"Left out, as {error}"]
    links = {"seeds_deep": selective.root, "nl_broad": broad.root}
    study = run_study(Plan(links, {"town": str(TOPICS)}))
    page = write_html(build_report(study), selective.root / "topics.html")
    datasets = shlex.join(f"{name}={path}" for name, path in links.items())
    return [
        *(
            f"{name + ':':<12}{counted(data['links'], 'external link')} to "
            f"{counted(data['target_hosts'], 'host')}; their anchors name "
            f"{data['coverage']['town']['found']} of the town's {data['coverage']['town']['of']} topics."
            for name, data in study["datasets"].items()
        ),
        f"All tables and charts: {page}",
        f"archiver topics --links {datasets} --topics {shlex.quote(f'town={TOPICS}')}",
    ]


def _why(collection: Collection, url: str) -> list[str]:
    return [shlex.join(["archiver", "why", str(collection.root), url]), explain(collection, url, None).reason]


def _contents(collection: Collection) -> list[str]:
    folders = {
        collection.archive: "the WARC files, with every byte as it was sent",
        collection.indexes: "their CDXJ indexes, for replay",
        collection.links: "every link with its anchor text, as Parquet",
        collection.crawls: "each crawl's report.html, crawl.log, summary.json and domains.csv",
        collection.root / BROAD: "the collection of nl_broad, with the same folders",
    }
    return [f"{folder.name + '/':<10}{purpose}" for folder, purpose in folders.items()]


def _step(title: str, *lines: str) -> None:
    heading = f"\x1b[1m{printable(title)}\x1b[0m" if sys.stdout.isatty() else printable(title)
    print("", heading, *(f"  {printable(line)}".rstrip() for line in lines), sep="\n", flush=True)
