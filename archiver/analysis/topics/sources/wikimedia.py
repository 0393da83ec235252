"""Wikimedia's dumps of page views: pagecounts-raw, pagecounts-ez, pageviews and pageview_complete."""

import re
from collections.abc import Iterable
from pathlib import Path

from archiver.analysis.topics.sources.options import SourceOptions, listed
from archiver.analysis.topics.sources.tally import Reading, TopicTally, is_among, quoted
from archiver.errors import did_you_mean

FORMAT = "Wikimedia page views"

# What follows the language in a code, without the "m" or "zero" of a mobile site. ".mw" is a site's total.
PROJECTS = {
    "wikipedia": ["", "z"],
    "wikibooks": ["b"],
    "wiktionary": ["d", "k"],
    "wikinews": ["n"],
    "wikiquote": ["q"],
    "wikisource": ["s"],
    "wikiversity": ["v"],
    "wikivoyage": ["voy", "o"],
}

_LATIN_1 = {"a": "%C2%A", "b": "%C2%B", "c": "%C3%8", "d": "%C3%9", "e": "%C3%A", "f": "%C3%B"}
_NAMESPACES = (
    "special|media|talk|user|project|wp|file|image|mediawiki|template|help|category|portal|draft|module|book"
    "|timedtext|topic|gadget|mos|appendix|index|page|author|citations|thesaurus|rhymes|reconstruction"
    "|speciaal|overleg|gebruiker|bestand|afbeelding|sjabloon|categorie|portaal|pagina|auteur|wikiwoordenboek|"
) + "|".join(PROJECTS)
_LINE = re.compile(
    r'([A-Za-z][A-Za-z-]*(\.[a-z]+){0,2}|"") \S* '
    r"(\d+ \d+|((\d+|null) )?((desktop|mobile-\w+) )?\d+ [A-Z\[-_]\S*)"
)
# The monthly totals of pagecounts-ez. Its codes have a project, which tells them from "top gear 2".
_TOTAL = re.compile(r"[A-Za-z][A-Za-z-]*(\.[a-z]{1,2}|\.zero|\.voy|\.wik[a-z]+){1,2} \S+ \d+ ?")
_OF_BOTS = re.compile(r"pageviews-\d+-(spider|automated)\b")


def is_dump(lines: list[str]) -> bool:
    filled = [line for line in lines if line and not line.startswith("#")]
    return 2 * sum(bool(_LINE.fullmatch(line) or _TOTAL.fullmatch(line)) for line in filled) > len(filled)


def is_of_bots(path: Path) -> bool:
    """pageview_complete has three files for a day, and only their names tell whose views they count."""
    return bool(_OF_BOTS.match(path.name))


def read_dump(tally: TopicTally, path: Path, blocks: Iterable[str], options: SourceOptions) -> Reading:
    options.refuse_unused({"wiki", "project", "year", "min_views"}, "dump")
    reading = Reading(FORMAT, weighted=True, has_views=True)
    if "year" in options.own:
        if not (date := re.search(r"(20\d\d)-?[01]\d", path.name)):
            raise ValueError("year= needs the date in the file's name, as in pagecounts-20140101-000000.gz")
        if int(date[1]) != options.year:
            return reading
    starts = " OR ".join(f"starts_with(lower(line), {quoted(code)})" for code in listed(options.wiki))
    query = f"""
        SELECT label, weight, NULL FROM (
            SELECT fields[1] AS code, {title("fields[2]")} AS label,
                try_cast(fields[greatest(3, len(fields) - 1)] AS UBIGINT) AS weight
            FROM (
                SELECT string_split(rtrim(line), ' ') AS fields
                FROM (SELECT unnest(string_split($block, chr(10))) AS line) WHERE {starts or "true"}
            ) WHERE len(fields) BETWEEN 3 AND 6 AND {is_wanted("fields[1]", options)}
        ) WHERE weight IS NOT NULL AND {is_article("label", "code")}
    """
    for block in blocks:
        tally.add(query, {"block": block})
    return reading


def title(text: str) -> str:
    """SQL for a title as it is read. Old browsers sent Latin-1, whose bytes are rewritten as UTF-8."""
    as_utf8 = text  # "%%!" marks the bytes that are done
    for high, utf8 in _LATIN_1.items():
        as_utf8 = f"regexp_replace({as_utf8}, '%{high}([0-9a-f])', '{utf8.replace('%', '%%!')}\\1', 'gi')"
    decoded = f"coalesce(try(url_decode({text})), try(url_decode(replace({as_utf8}, '%%!', '%'))), {text})"
    return f"trim(replace(CASE WHEN contains({text}, '%') THEN {decoded} ELSE {text} END, '_', ' '))"


def is_wanted(code: str, options: SourceOptions) -> str:
    """SQL: is a code such as nl, nl.m.b or nl.wikipedia.org of a chosen language and project?"""
    endings = []
    for project in listed(options.project) or PROJECTS:
        if project not in PROJECTS:
            raise ValueError(f"unknown project {project}{did_you_mean(project, PROJECTS)}")
        endings += [rf"\.{project}(\.org)?", *(short and rf"\.{short}" for short in PROJECTS[project])]
    pattern = rf"([a-z]{{2,3}}(-[a-z-]+)?|simple)(\.m|\.zero)?({'|'.join(endings)})"
    language = f"lower(split_part({code}, '.', 1))"
    chosen = is_among(language, listed(options.wiki)) if options.wiki else f"{language} <> 'www'"
    return f"regexp_full_match({code}, '{pattern}', 'i') AND {chosen}"


def is_article(label: str, code: str) -> str:
    """SQL. English and Dutch namespaces are known by name, and others by a colon without a space after it."""
    named = rf"^:?(overleg )?({_NAMESPACES})( talk)?:"
    return f"""(NOT contains({label}, ':') OR NOT (
        regexp_matches({label}, '{named}', 'i')
        OR lower(split_part({code}, '.', 1)) NOT IN ('en', 'nl', 'simple')
            AND regexp_matches({label}, '^[\\pL\\pM]+( [\\pL\\pM]+){{0,2}}:[^ ]')))"""
