"""Output that stays text, whatever a web page or a user's file put in it."""

import json
import sys
from collections.abc import Mapping
from typing import Any

PROVENANCE: dict[str, Any] = {}  # of the command that is running; `cli/provenance.py` fills it


def printable(text: str) -> str:
    """One line, with escapes, line breaks and direction overrides spelt out as in "\\x1b".

    Rich would still read markup in it: hand it to rich inside a `Text`.
    """
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def with_provenance(document: Mapping[str, Any]) -> dict[str, Any]:
    return {**document, "provenance": PROVENANCE}


def print_json(document: Mapping[str, Any]) -> None:
    """The output of `--json`. It is ASCII, so no control character reaches a terminal."""
    json.dump(with_provenance(document), sys.stdout, indent=2)
    print()


def counted(number: int, noun: str) -> str:
    """ "1 seed", "2,500 seeds"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
