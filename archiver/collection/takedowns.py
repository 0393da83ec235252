"""Reads a takedown list, as people paste it. What can be read in several ways hides all that it may mean.

An entry's key is the start of the SURT keys that it covers, or a whole one followed by ###, as in pywb.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, takewhile
from pathlib import Path

from archiver.inputs.rows import cell_at
from archiver.inputs.table import InputTable
from archiver.seeds.address import address_as_written, is_address, parse_address
from archiver.seeds.garbled import GARBLED, is_garbled
from archiver.seeds.keyed import CERTAIN, LIKELY, Key, KeyedTable, column_name, open_keyed
from archiver.seeds.pasted import readings
from archiver.seeds.patterns import parse_pattern
from archiver.web.urls.surt import surt

EXACT = "###"

# These say who came by and how, and not which page it is.
SESSION = ";jsessionid="
TRACKING = (
    "utm_",
    "mtm_",
    "pk_campaign=",
    "fbclid=",
    "gclid=",
    "msclkid=",
    "mc_cid=",
    "mc_eid=",
    "phpsessid=",
)

Entries = dict[str, list[str]]  # the keys of each

_ANY_SCHEME = re.compile(r"^(?:\*:)?//")
_SUBDOMAINS = re.compile(r"^(?:https?://)?\*?\.", re.IGNORECASE)
_BULLET = re.compile(r"^(?:[-*•–]|\d+[.)])\s+")
_MARKDOWN = re.compile(r"\[[^\][]*\]\((\S+)\)")
_BETWEEN = re.compile(r"[,;|](?=[<\"']?(?:https?://|[\w.-]+\.[a-z]{2,}(?:[/,;|]|$)))", re.IGNORECASE)
_IN_PROSE = re.compile(r"(?:https?://|www\.)\S+", re.IGNORECASE)
_FORMS = "write a page's URL, a folder (example.nl/news/), a start (example.nl/news*) or a domain"

_PAGE_WORDS = "ur[li]|page|pagina|link|site|dom[ae]in|host|add?res|pattern|patroon|takedown|entry"
_PAGE_NAME = re.compile(rf"(?:web)?(?:(?:{_PAGE_WORDS})(?:s|e?n|name|naam|list|lijst)?){{1,2}}")
# The addresses in these columns are about a request, and are not what it asks to hide.
_OTHER_NAME = re.compile(
    r"(?:ur[li]|link)?(?:ticket|case|zaak|dossier|issue|requester|aanvrager|verzoeker|melder|contact|e?mail"
    r"|reason|reden|remark|opmerking|note|notitie|comment|toelichting)(?:s|en|ur[li]|link|id|nr|num[mb]er)?"
)


def page_key(key: str) -> str:
    """A SURT key without its session id and tracking arguments."""
    if "=" not in key:
        return key
    path, _, query = key.partition("?")
    arguments = "&".join(each for each in query.split("&") if not each.startswith(TRACKING))
    if SESSION in path:
        path = re.sub(r"(?<!\))/$", "", path.partition(SESSION)[0])
    return f"{path}?{arguments}" if arguments else path


def read_takedowns(path: Path) -> Entries:
    """Of every sheet. A line that cannot be enforced is an error, or its pages would be shown."""
    entries: Entries = {}
    with open_keyed(path, Key(_weigh_cell, _weigh_name)) as tables:
        for keyed in [keyed for keyed in tables if keyed.keys or _has_addresses(keyed.table)] or tables:
            number = keyed.table.first_line - 1
            try:
                for number, cells, names in _rows(keyed):  # noqa: B007 (the error names it)
                    entries |= _row_entries(keyed, cells, names)
            except ValueError as error:
                raise keyed.table.error(number, error) from None
    return entries


def _has_addresses(table: InputTable) -> bool:
    return any(_IN_PROSE.search(cell) for _, cells in table.filled for cell in cells)


def _rows(keyed: KeyedTable) -> Iterator[tuple[int, list[str], list[str]]]:
    """Each row that has to name something, and the names of its columns."""
    table, column, keys = keyed
    if not keys:
        rows = table.filled
        last = re.split("[,;\t]", "\t".join(rows[-1][1])) if rows else []
        if _has_addresses(table) or not _is_header(last):  # else nothing is below the header yet
            yield from ((number, cells, []) for number, cells in rows)
        return
    yield from ((n, cells, []) for n, cells in table.titles if any(map(_weigh_cell, cells)))
    names = table.header
    if len(names) == 1 and not all(_weigh_name(column_name(n)) for n in re.split("[,;\t]", names[0])):
        raise ValueError("below this header, no column of pages holds an address")
    if names and not _is_header(names) and (sum(map(bool, names)) < 2 or _is_botched(names[column:][:1])):
        yield table.first_line - 1, names, []  # a mistyped entry
    for number, key, cells in keyed.rows():
        yield number, [*cells[:column], key, *cells[column + 1 :]], names


def _is_header(cells: list[str]) -> bool:
    return any(_weigh_name(column_name(cell)) > 1 and not _is_botched([cell]) for cell in cells)


def _is_botched(cells: list[str]) -> bool:
    return any(re.search(r"[*.:\\?=]\S|^/|/$", cell) for cell in cells)


def _row_entries(keyed: KeyedTable, cells: list[str], names: list[str]) -> Entries:
    """Every column counts, but for those whose name says that they are about something else."""
    found: list[Entries] = []
    for index, cell in enumerate(cells):
        weight = _weigh_name(column_name(cell_at(names, index)))
        if not cell or cell.startswith("#") or not weight:
            continue
        if index == keyed.column or (weight == CERTAIN and _is_botched([cell])) or _weigh_cell(cell):
            found.append(
                cell_entries(cell) | _rejoined(keyed.table, cells[index:], max(len(cells) - len(names), 0))
            )
        else:
            found += (cell_entries(address) for address in _IN_PROSE.findall(cell))
    if not any(found):
        raise ValueError("this row names nothing to take down; fill it in, or start the row with #")
    if len(found) > 1 and names:
        _refuse_site_beside_page(found)
    return {text: keys for entries in found for text, keys in entries.items()}


def _rejoined(table: InputTable, cells: list[str], surplus: int) -> Entries:
    """A comma or semicolon without quotes may be part of the URL in the first of these cells."""
    entries: Entries = {}
    if (mark := table.delimiter or "") in (",", ";"):
        rest = takewhile(lambda cell: cell and not (" " in cell or _weigh_cell(cell)), cells[1:][:surplus])
        for text in accumulate(rest, lambda start, cell: start + mark + cell, initial=cells[0]):
            if "/" in cells[0] and _weigh_cell(text):
                entries |= cell_entries(text)
    return entries


def _refuse_site_beside_page(found: list[Entries]) -> None:
    columns = [[(text, key) for text, keys in entries.items() for key in keys] for entries in found]
    for column in columns:
        for site, start in (pair for pair in column if pair[1].endswith(")")):
            for page, key in (pair for other in columns if other is not column for pair in other):
                if key.startswith(start + "/"):
                    raise ValueError(
                        f"this row has both the site {site} and its page {page}; "
                        "keep only the column with what is to be hidden"
                    )


def cell_entries(cell: str) -> Entries:
    entries: Entries = {}
    for line in map(str.strip, cell.splitlines()):
        line = _MARKDOWN.sub(r"\1", _BULLET.sub("", line))
        if len(words := line.split()) > 1 and is_address(line) and not _IN_PROSE.search(line, len(words[0])):
            words = [line]  # a file with a space in its name
        for word in (word for word in words if word.strip(",;|")):
            if len(pieces := _BETWEEN.split(word)) > 1 and all(map(_weigh_cell, pieces)):
                entries |= {piece: _entry_keys(piece, line) for piece in pieces}
                if not is_address(word):  # else it may also be one URL
                    continue
            entries[word] = _entry_keys(word, line)
    return entries


def _entry_keys(text: str, line: str) -> list[str]:
    keys: list[str] = []
    errors = []
    for reading in readings(text):
        try:
            keys += _keys(reading.replace(" ", "%20"))
        except ValueError as error:
            errors.append(error)
    if not keys:
        raise ValueError(f"cannot take down '{line[:200]}': {errors[-1]}; {_FORMS}, and a remark after #")
    return list(dict.fromkeys(keys))


@lru_cache(maxsize=4096)
def _weigh_cell(cell: str) -> int:
    try:
        return (4 if cell.islower() or "/" in cell else 1) if cell_entries(cell) else 0
    except ValueError:
        return 0


def _weigh_name(name: str) -> int:
    if _OTHER_NAME.fullmatch(name):
        return 0
    return CERTAIN if _PAGE_NAME.fullmatch(name) else LIKELY if re.search(_PAGE_WORDS, name) else 1


def _keys(entry: str) -> list[str]:
    if is_garbled(entry):
        raise ValueError(GARBLED)
    try:
        kind = parse_pattern(entry).kind
    except ValueError:
        raise ValueError("it is not an address") from None
    if kind == "regex":
        raise ValueError("it reads as a regular expression, which a takedown cannot be")
    text = _ANY_SCHEME.sub("https://", entry)
    if kind == "host":
        return _site_keys(_SUBDOMAINS.sub("", text).rstrip("/*"), subdomains=True)
    address = text.removesuffix("$").rstrip("*")
    if "*" in address:
        raise ValueError("a * can only come last; write one that is part of the URL as %2A")
    url = address_as_written(address)[0]
    key = surt(url)
    if text.endswith("$") and not text.endswith("*$"):
        return [key + EXACT]
    is_start = address != text
    if is_start and address.endswith("?"):
        return [key + "?"]
    if "?" in key:
        if is_start:
            raise ValueError("the order of a query does not count, so a * can only stand for all of it")
        return [page_key(key) + EXACT]
    if "?" in url or "#" in address:  # one page, whose key has lost a session id or a fragment
        return [page_key(key) + EXACT]
    if key.endswith(")/"):
        return _site_keys(url, subdomains=False)
    if url.endswith("/"):  # which a key drops
        return [key + EXACT, key + "?", key + "/"]
    return [key if is_start else page_key(key) + EXACT]


def _site_keys(address: str, *, subdomains: bool) -> list[str]:
    """In a key, a host is followed by ")", by ":" and its port, or by "," and a subdomain."""
    site = surt(parse_address(address)[0]).partition(")")[0]
    return [site + end for end in ("):," if subdomains else "):")]
