"""The passwords that people keep in a seed list, which we neither show nor store."""

import re

from archiver.seeds.address import BLANK, PASSWORD
from archiver.seeds.keyed import column_name

_NOT_A_PORT = r"""(?!\d*(?:[/?#,;|\s"'>)]|$))"""
_PASSWORDS = re.compile(
    "|".join(
        (
            # A password may hold any character, so it goes up to the @ that a host follows.
            rf"(?<=://)[^\s/?#:,;\[]{{0,256}}:{_NOT_A_PORT}[^\n]{{1,256}}?(?=@[\w-]+\.[^@\s/]*(?:[/\s]|$))",
            rf"(?<=://)[^\s/?#:,;\[]{{1,256}}:{_NOT_A_PORT}\S{{1,256}}",  # cut off before its host
            r"(?<=://)[^\s/?#,;]{1,512}(?=@)",  # a user name alone may be a token
            rf"(?<![^\s,;|\"'(<])(?://)?(?!mailto:|re:|https?:)[\w.@%+-]{{1,64}}:{_NOT_A_PORT}\S{{1,256}}(?=@\w)",
            rf"(?P<parameter>[?&]\w{{0,32}}{PASSWORD}=)[^&#\s]+",
            rf"(?<![^\s,;|\"(])(?P<label>#?(?:{PASSWORD}|pwd?|ww)(?: ?[:=]| is ) *)[^\n]+",
        )
    ),
    re.IGNORECASE,
)
_COLUMN = re.compile(
    rf".*{PASSWORD}.*|pwd?|ww|pass|secret|token|apikey|credentials?|(?:login|inlog)(?:gegevens|details|code)?"
)
# Text without any of these holds no password. This is far quicker to search for.
_SIGN = re.compile(
    r"@|://[^/\s]*:|pass|pasw|wachtw|pw|ww\b(?<!www)|secret|token|api|credential|log.?in|inlog"
)


def blank_passwords(text: str) -> str:
    """With *** for the login in a URL, and for what follows a word such as "password:"."""
    if not (":" in text or "=" in text or " is " in text):  # only for speed
        return text
    return _PASSWORDS.sub(lambda found: (found["parameter"] or found["label"] or "") + BLANK, text)


def address_in(row: str) -> str:
    """What may be shown of a rejected row. Earlier versions stored all its cells, with bars between them."""
    cells = row.split(" | ")
    return blank_passwords(next((cell for cell in cells if "://" in cell), cells[0]))


def names_passwords(name: str) -> bool:
    """Whether a column of this name holds them."""
    return bool(_COLUMN.fullmatch(column_name(name)))


def may_hold_passwords(text: str) -> bool:
    return bool(_SIGN.search(text.lower()))
