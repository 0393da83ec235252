"""How a seed list is understood, as a document and as lines."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from archiver.seeds import Duplicate, Rejected, Seed, SeedList
from archiver.terminal import counted

_GROUPS = {Seed: "seeds", Duplicate: "duplicates", Rejected: "rejected"}
_NOUNS = {Seed: "seed", Duplicate: "duplicate", Rejected: "rejected line"}
OPTIONS = (
    "scope",
    "max_pages",
    "max_bytes",
    "max_depth",
    "extra_hops",
    "delay",
    "exclude",
    "not_traps",
    "robots",
    "render",
    "frequency",
    "category",
)


def seeds_document(seed_list: SeedList) -> dict[str, object]:
    groups: dict[str, list[object]] = {"seeds": [], "rejected": [], "duplicates": []}
    for entry in seed_list:
        groups[_GROUPS[type(entry)]].append(
            {name: getattr(entry, name) for name in entry.__dataclass_fields__}
        )
    return {
        "format": seed_list.format,
        "sheet": seed_list.sheet,
        "header_line": seed_list.header_line,
        "columns": [{"name": name, "read_as": meaning} for name, meaning in _columns(seed_list)],
        "notes": seed_list.notes,
        **groups,
    }


def describe_seeds(seed_list: SeedList, most: float) -> Iterator[str]:
    """At most that many seeds and duplicates, and all rejected lines."""
    counts: Counter[type] = Counter()
    shown: defaultdict[type, list[str]] = defaultdict(list)
    for entry in seed_list:
        counts[kind := type(entry)] += 1
        if kind is Rejected or counts[kind] <= most:
            shown[kind].append(f"  line {entry.line:<5} {_describe(entry)}")
    sheet = f", sheet {seed_list.sheet!r}" if seed_list.sheet else ""
    header = f"header on line {seed_list.header_line}" if seed_list.header_line else "no header"
    yield f"{seed_list.path}: {seed_list.format}{sheet}, {header}"
    if seed_list.header_line:
        yield "Columns: " + ", ".join(
            name if name == meaning else f"{name} ({meaning})" for name, meaning in _columns(seed_list)
        )
    yield from (f"Note: {note}" for note in seed_list.notes)
    for kind, noun in _NOUNS.items():
        if counts[kind]:
            yield from ("", f"{noun.capitalize()}s", *shown[kind])
        if more := counts[kind] - len(shown[kind]):
            yield f"  and {more:,} more, which --all shows"
    yield from ("", ", ".join(counted(counts[kind], noun) for kind, noun in _NOUNS.items()))


def options_of(seed: Seed) -> dict[str, object]:
    """Those that are set, as cells of a seed list."""
    values = {name: value for name in OPTIONS if (value := getattr(seed, name)) not in (None, ())}
    return {name: " ".join(value) if isinstance(value, tuple) else value for name, value in values.items()}


def _describe(entry: Seed | Rejected) -> str:
    if not isinstance(entry, Seed):
        return f"{entry.text}  -- {entry.reason}"
    address = f"{entry.url} (then http)" if entry.bare else entry.url
    return "  ".join([address, *(f"{name}={value}" for name, value in options_of(entry).items())])


def _columns(seed_list: SeedList) -> list[tuple[str, str]]:
    return [(column.name, column.option or "metadata") for _, column in sorted(seed_list.columns.items())]
