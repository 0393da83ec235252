"""The one normaliser of anchors and topics, as an SQL macro."""

from collections.abc import Iterable, Sequence

from archiver.analysis.database import Database
from archiver.text.languages import DEFAULT_LANGUAGES, stop_words

SHORTEST_TERM = 3

_IN_A_TERM = r"\pL\pN\pM"
# In these scripts, whose characters take three bytes or more, one or two of them make a word.
_DENSE_SCRIPT = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]"
_INVISIBLE = r"[\x{ad}\x{200c}-\x{200f}\x{2060}\x{fe00}-\x{fe0f}\x{feff}]"  # they do not end a word
_SPELLINGS = {"’": "''", "ς": "σ", "ĳ": "ij", "ﬁ": "fi", "ﬂ": "fl"}


def define_normalise(db: Database, languages: Sequence[str] = DEFAULT_LANGUAGES) -> None:
    """Define `normalise(text)`: lower case, without stop words and short terms; "" if nothing is left."""
    words = {word.replace("ς", "σ") for word in stop_words(languages)}
    plain = _any_of(word for word in words if word.isalpha() and len(word) >= SHORTEST_TERM)
    contractions = _any_of(word for word in words if "'" in word and word.replace("'", "").isalpha())
    respelt = f"lower(nfc_normalize(regexp_replace(text, '{_INVISIBLE}', '', 'g')))"
    for written, meant in _SPELLINGS.items():
        respelt = f"replace({respelt}, '{written}', '{meant}')"
    db.execute(f"""
        CREATE OR REPLACE MACRO normalise_case(text) AS
            CASE WHEN strlen(text) = length(text) THEN lower(text) ELSE {respelt} END;
        CREATE OR REPLACE MACRO normalise_terms(text) AS string_split(
            regexp_replace(normalise_case(text), '[^{_IN_A_TERM} ]+', ' ', 'g'), ' ');
        -- "don't" is a stop word and "Don" is not, so contractions go before apostrophes split words.
        CREATE OR REPLACE MACRO normalise_contractions(text) AS array_to_string(list_filter(
            regexp_extract_all(normalise_case(text), '[{_IN_A_TERM}]+(?:''[{_IN_A_TERM}]+)*'),
            lambda word: NOT regexp_full_match(word, '{contractions}')), ' ');
        CREATE OR REPLACE MACRO normalise(text) AS coalesce(array_to_string(list_filter(
            normalise_terms(CASE WHEN contains(text, '''') OR contains(text, '’')
                THEN normalise_contractions(text) ELSE text END),
            lambda term: (length(term) >= {SHORTEST_TERM}
                    OR strlen(term) >= 3 AND regexp_matches(term, '{_DENSE_SCRIPT}'))
                AND NOT regexp_full_match(term, '{plain}')
        ), ' '), '')
    """)


def _any_of(words: Iterable[str]) -> str:
    """A pattern, which RE2 matches in one pass however many words there are."""
    return "|".join(sorted(words)).replace("'", "''")
