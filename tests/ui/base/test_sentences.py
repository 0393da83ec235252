"""What the core says in English is shown in Dutch, and says the same."""

import random
import re

import pytest

from archiver.crawls.outcomes.verdict import OUTCOMES, judge
from archiver.errors import ArchiverError
from archiver.frontier import labels, reasons, render_notes
from archiver.seeds import Rejected, read_seeds
from archiver.ui.base.sentences import in_dutch
from archiver.web.pages import walls


def names_in(*modules):
    values = (value for module in modules for name, value in vars(module).items() if name.isupper())
    return sorted({value for value in values if isinstance(value, str)})


def findings():
    """Of many sites with a few random signs each."""
    chance, signs = random.Random(1), names_in(labels, walls) + sorted(reasons.LOGINS)
    names = [f"sign/{sign}" for sign in signs] + [f"render/{note}" for note in names_in(render_notes)]
    names += ["pending", "unmerged", "given-up", "untried", "waits", "cut/a.nl/agenda/*"]
    ends = [f"sign/{sign}" for sign in signs] + [f"held/{cause}" for cause in sorted(reasons.STATUS)]
    ends += ["status/403", "status/404", "status/503", "moved/https://b.nl/"]
    for _ in range(10_000):
        counts = {name: chance.choice([1, 3, 1200]) for name in chance.sample(names, chance.randint(0, 4))}
        counts["pages"] = counts["urls"] = chance.choice([1, 4, 1500, 90_000])
        end = chance.choice(ends) if chance.random() < 0.3 else "status/200"
        counts["seed/" + end.replace("/", "/0/", 1)] = 1
        if end in ("sign/refused", "sign/throttled"):
            counts["seed/status/0/429"] = 1
        yield judge(counts, chance.choice(["pending", "time"]))


def test_every_finding_is_translated_and_keeps_its_numbers():
    verdicts = set(findings())
    assert {verdict.outcome for verdict in verdicts} == set(OUTCOMES)
    for english in {verdict.finding for verdict in verdicts} | {name for name, _ in OUTCOMES.values()}:
        assert (dutch := in_dutch(english)), english
        assert re.findall(r"\d+", dutch) == re.findall(r"\d+", english)


def test_the_reasons_for_rejected_lines_are_translated(tmp_path):
    lines = ["a.nl", "a.nl", "ftp://a.nl/", "ada@a.nl", "/path", "two words", "http://ada:secret@a.nl/"]
    lines += ["b.nl,wide", "c.nl,,many", "d.nl,,,1.500", "e.nl,,,,*", "f.nl,,,,re:(", "g.nl,,,,,,,x"]
    (path := tmp_path / "list.csv").write_text("\n".join(["url,scope,max_pages,max_bytes,exclude", *lines]))
    given = [line.reason for line in read_seeds(path) if isinstance(line, Rejected)]
    assert len(set(given)) >= 10
    assert [reason for reason in given if not in_dutch(reason)] == []

    path.write_bytes(b"%PDF-1.7")
    with pytest.raises(ArchiverError) as raised:
        list(read_seeds(path))
    assert in_dutch(str(raised.value)).startswith(f"{path} is een PDF-document")


@pytest.mark.parametrize(
    ("english", "dutch"),
    [
        ("A quota kept out 1,200 URLs.", "Een limiet hield 1.200 URL's buiten de oogst."),
        ("The site failed to give 1 page and 2 files.", "De site kon 1 pagina en 2 bestanden niet leveren."),
        ("It could not be fetched: no answer in time.", "Ophalen is mislukt: niet op tijd antwoord."),
        ("It redirects to http://A.nl/1,5%(x)s.", "Het verwijst door naar http://A.nl/1,5%(x)s."),
        ("DNS; a pause of 1.5 s (the seed's delay)", "DNS; een pauze van 1,5 s (de pauze van de site)"),
        ("The site failed to give 2 giraffes.", None),
        ("It redirects to http://a.nl/. Something new.", None),
        ("x: " * 160 + "y", None),
    ],
)
def test_a_sentence_is_translated_whole_or_not_at_all(english, dutch):
    assert in_dutch(english) == dutch
