"""TOML files that people write."""

import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from archiver.errors import ArchiverError
from archiver.inputs.files import opened
from archiver.inputs.lines import visible
from archiver.inputs.text import read_document

MAX_CHARACTERS = 10_000_000


def read_toml(
    path: Path, locate: Callable[[list[str]], str] | None = None, *, is_secret: bool = False
) -> dict[str, Any]:
    """`locate` says where a syntax error is, given the lines up to it. Nothing of a secret file is quoted."""
    with opened(path) as file:
        text = read_document(file, path, MAX_CHARACTERS)
    try:
        # Fractions stay as typed, so that the crawler can read 10.000 pages as ten thousand.
        return tomllib.loads(text, parse_float=str)
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"at line (\d+)", str(error))
        lines = text.split("\n")[: int(number[1])] if number else []
        place = locate(lines) if locate else ""
        cause = re.sub(r""" ?(?:\(['"].*\)|['"].*['"])(?= )""", "", str(error)) if is_secret else error
        raise ArchiverError(
            f"{path} is not valid TOML{place}{_advice(''.join(lines[-1:]))}: {cause}"
        ) from None
    except (ValueError, RecursionError) as error:
        raise ArchiverError(f"{path}: {error}") from None


def _advice(line: str) -> str:
    """For what a word processor, a paste or a Windows path leaves in a line."""
    if line.startswith("{\\rtf"):
        return " (save it as plain text, not as rich text)"
    if "\xa0" in line:
        return " (replace the non-breaking space with a plain one)"
    if re.search("[“”‘’„]", line):
        return " (use straight quotes)"
    if visible(line) != line:
        return " (the line holds an invisible character: type it again)"
    return " (put a text with a backslash between single quotes)" if "\\" in line else ""
