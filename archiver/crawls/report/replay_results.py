"""replay.json: how a sample of a harvest's pages looked in replay."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self

from archiver.collection.access import Access
from archiver.errors import ArchiverError
from archiver.files import write_json
from archiver.formats import read_document
from archiver.terminal import counted

NAME = "replay.json"
FORMAT_VERSION = 1
NEXT_STEP = (
    "Look at these pages with `archiver replay`. Fetch what they lack with `archiver patch --url`, "
    "and run `archiver qa --replay` again."
)


@dataclass(frozen=True)
class Evidence:
    """What a page showed. Only the worst pages keep it."""

    harvest: str  # a JPEG in base64, or empty
    replay: str
    lost_text: str
    parts: list[str]  # the URLs that the pictures and the text may show


@dataclass(frozen=True)
class PageResult:
    url: str
    seed: str
    picture: float  # the share of the harvest's that replay shows too
    text: float
    failed: list[str]  # the first of the requests that count against the replay
    faults: list[str] = field(default_factory=list)
    evidence: Evidence | None = None

    @property
    def rank(self) -> tuple[object, ...]:
        """The worst first."""
        return not self.faults, self.picture + self.text, self.url

    def shown(self, access: Access) -> Self:
        is_hidden = self.evidence and any(map(access.hides, self.evidence.parts))
        failed = [url for url in self.failed if not access.hides(url)]
        return replace(self, failed=failed, evidence=None if is_hidden else self.evidence)


class ReplayResults:
    def __init__(self, time: str, pages: list[PageResult]) -> None:
        self.time, self.pages = time, sorted(pages, key=lambda page: page.rank)
        self.by_seed: dict[str, list[PageResult]] = defaultdict(list)
        for page in self.pages:
            self.by_seed[page.seed].append(page)

    @classmethod
    def of(cls, crawl: Path, access: Access | None = None) -> Self | None:
        """Without what is taken down by now. None if the crawl was not checked."""
        if not (document := read_document(crawl / NAME, FORMAT_VERSION)):
            return None
        access = Access.around(crawl) if access is None else access
        try:
            pages = [
                PageResult(**page | {"evidence": page["evidence"] and Evidence(**page["evidence"])})
                for page in document["pages"]
            ]
            return cls(document["time"], [page.shown(access) for page in pages if not access.hides(page.url)])
        except (LookupError, TypeError) as error:
            raise ArchiverError(f"{crawl / NAME} is damaged: run `archiver qa --replay` again") from error

    def of_seeds(self, seeds: Container[str]) -> Self:
        return type(self)(self.time, [page for page in self.pages if page.seed in seeds])

    def save(self, crawl: Path) -> None:
        pages = [asdict(page) for page in self.pages]
        write_json(crawl / NAME, {"format_version": FORMAT_VERSION, "time": self.time, "pages": pages})

    def document(self) -> dict[str, object]:
        """Without the pictures."""
        pages = [
            {key: value for key, value in vars(page).items() if key != "evidence"} for page in self.pages
        ]
        return {"time": self.time, "pages": pages}

    def failure(self, seed: str) -> str:
        """Why the seed fails, for `qa` and the report alike. Empty if it does not."""
        pages = self.by_seed.get(seed, [])
        faulty = sum(bool(page.faults) for page in pages)
        return f"Replay fails for {faulty:,} of {counted(len(pages), 'checked page')}" if faulty else ""

    def outcome(self, seed: str) -> str:
        return "fail" if self.failure(seed) else "pass" if self.by_seed.get(seed) else "unchecked"
