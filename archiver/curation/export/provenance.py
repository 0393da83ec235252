"""What a bag keeps of the crawls' folders: their records, without working state or secrets."""

import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from archiver.collection.access import OPT_OUTS, TAKEDOWNS
from archiver.collection.layout import Collection
from archiver.crawls.folder import (
    CONTROL,
    FORMAT_VERSION,
    MERGED,
    SETTINGS,
    STATE,
    SUMMARY,
    copies_of,
    next_copy,
)
from archiver.crawls.losses import ELSEWHERE, urls_elsewhere
from archiver.crawls.opt_outs import OptOuts, write_opt_outs
from archiver.crawls.report import NAME as REPORT
from archiver.crawls.report import announce_report
from archiver.crawls.report.replay_results import NAME as REPLAY
from archiver.crawls.report.replay_results import ReplayResults
from archiver.files import write_json
from archiver.formats import read_document
from archiver.seeds import Rejected, blank_passwords, read_seeds, without_passwords
from archiver.seeds.address import BLANK
from archiver.seeds.passwords import names_passwords
from archiver.web.http.credentials import WITHHELD, without_secrets

_RECORD = re.compile(r"(seeds|exclusions).*|[^.].*\.(log|json|jsonl|csv|txt|html|toml)")
_LOGIN = re.compile(r"(?<=://)[^/\s]*@|(?<=[?&]password=)[^&\s]*")
_FROM_PEOPLE = ("url", "text", "reason", "category", "metadata")  # the keys that quote a list or a command


def copy_provenance(source: Collection, payload: Collection, crawls: Sequence[str]) -> None:
    if (source.root / TAKEDOWNS).exists():
        shutil.copyfile(source.root / TAKEDOWNS, payload.root / TAKEDOWNS)
    if patterns := OptOuts(source).patterns:
        write_opt_outs(payload.root / OPT_OUTS, patterns)
    blanked = [name for name in crawls if _copy_crawl(source.crawls / name, payload.crawls / name)]
    for name in blanked:  # last, since a report counts the patches
        announce_report(payload.crawls / name)


def public_document(path: Path) -> dict[str, Any]:
    """A JSON file of a crawl, without passwords and keys."""
    document = read_document(path, FORMAT_VERSION)
    if "job" in document:  # without its frontier, the crawl must not be continued there
        if lacking := urls_elsewhere(path.parent):
            document[ELSEWHERE] = lacking
        document["job"]["store"] = MERGED
    for run in document.get("runs", ()):
        run["headers"] = without_secrets(run.get("headers", {}))
    return dict(_blanked(document))


def _blanked(value: Any, is_quoted: bool = False) -> Any:
    if isinstance(value, str):
        return blank_passwords(value) if is_quoted else _LOGIN.sub("", value)
    if isinstance(value, list):
        return [_blanked(item, is_quoted) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: BLANK if is_quoted and names_passwords(key) else _blanked(item, is_quoted or key in _FROM_PEOPLE)
        for key, item in value.items()
    }


def _copy_crawl(folder: Path, target: Path) -> bool:
    """Returns whether the report has to be written again, as it may show passwords or what is taken down."""
    lists, rejected = copies_of(folder, "seeds"), None
    for path in lists:
        target.mkdir(exist_ok=True)
        with without_passwords(path) as safe:
            shutil.copyfile(safe, next_copy(target, "seeds", safe.suffix))
            if safe != path:
                rejected = _rejected_rows(read_seeds(safe))
    documents = {name: public_document(folder / name) for name in (STATE, SETTINGS, SUMMARY, CONTROL)}
    for row in documents[SUMMARY].get("rejected_seeds", ()) if rejected is not None else ():
        row |= (rejected or {}).get(row["line"], {"text": WITHHELD})  # it may have been quoted whole
    is_blanked = any(documents[n] != read_document(folder / n, FORMAT_VERSION) for n in (SUMMARY, CONTROL))
    urls, replay = secret_seeds(folder), ReplayResults.of(folder)
    for path in sorted(folder.rglob("*")):
        if not _RECORD.fullmatch(path.name) or path.is_symlink() or not path.is_file() or path in lists:
            continue
        copy = target / path.relative_to(folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.parent == folder and path.name in documents:
            write_json(copy, documents[path.name])
        elif replay and path == folder / REPLAY:
            replay.save(target)
        elif path.name == REPORT and (is_blanked or urls or replay):
            continue
        elif urls and not path.name.startswith("exclusions"):
            with path.open("rb") as lines, copy.open("xb") as file:
                file.writelines(replaced(lines, urls))
        else:
            shutil.copyfile(path, copy)
    return is_blanked or bool(urls or replay)


def _rejected_rows(rows: Iterable[object]) -> dict[int, dict[str, str]]:
    return {row.line: {"text": row.text, "reason": row.reason} for row in rows if isinstance(row, Rejected)}


def secret_seeds(folder: Path) -> dict[str, str]:
    """The seeds with a password in their URL, which earlier versions took, and how to show each."""
    urls = (seed["url"] for seed in read_document(folder / SUMMARY, FORMAT_VERSION).get("seeds", ()))
    return {url: shown for url in urls if (shown := blank_passwords(url)) != url}


def replaced(lines: Iterable[bytes], urls: Mapping[str, str]) -> Iterator[bytes]:
    for line in lines:
        for url, shown in urls.items():
            line = line.replace(url.encode(), shown.encode())
        yield line
