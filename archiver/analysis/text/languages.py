"""The language that most of a text is in, from samples of bounded size."""

from functools import cache
from typing import Any

from archiver.analysis.extras import require

# A count of letter groups takes a tenth of the model's time, and is sure of these when they lead by a margin.
CLEAR = ("nl", "en", "de", "fr")
MARGIN = 30
LEAST_FOR_COUNT = 400  # characters

PLACES = 7
COUNTED, MODELLED = 1400, 280  # characters in a sample
PROSE = 60  # characters in a line; labels and code are shorter
SURE = 0.5
POSSIBLE = 0.02

_NO_LANGUAGE = "zxx"
_ALIASES = {"nb": "no", "iw": "he", "in": "id"}


def language_of(text: str, declared: str = "") -> str:
    """An ISO 639-1 code, or "" if the words do not tell. Templates lie, so `declared` only settles doubt."""
    if len(text) < LEAST_FOR_COUNT:
        return _of_sample(text, declared)
    prose = " ".join([line for line in text.split("\n") if len(line) >= PROSE])
    text = prose if len(prose) >= LEAST_FOR_COUNT else text
    (first, distance), (_, next_distance) = _count()(_sample(text, COUNTED), cutoff=10**6, n_results=2)
    lead = next_distance - distance
    if first in CLEAR and lead >= (MARGIN // 3 if first == _code(declared) else MARGIN):
        return str(first)
    return _of_sample(_sample(text, MODELLED), declared, first)


def _sample(text: str, size: int) -> str:
    """From all over the text."""
    if len(text) <= size:
        return text
    step = len(text) // PLACES
    starts = range((step - size // PLACES) // 2, step * PLACES, step)
    return " ".join([text[start : start + size // PLACES] for start in starts])


def _of_sample(sample: str, declared: str, counted: str = "") -> str:
    if not any(map(str.isalpha, sample)):
        return ""
    language, chance = _model().classify(sample)
    if chance >= SURE or language in (counted, code := _code(declared)):
        return "" if language == _NO_LANGUAGE else str(language)
    is_possible = len(code) == 2 and dict(_model().rank(sample)).get(code, 0) >= min(POSSIBLE, chance / 10)
    return code if is_possible else ""


def _code(declared: str) -> str:
    code = declared.strip().lower().replace("_", "-").partition("-")[0]
    return _ALIASES.get(code, code)


@cache
def _count() -> Any:
    return require("resiliparse.parse.lang").detect_fast


@cache
def _model() -> Any:
    langid = require("py3langid.langid")
    model = langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE, norm_probs=True)
    model.set_languages([code for code in model.labels if len(code) == 2 or code == _NO_LANGUAGE])
    model.nb_ptc = model.nb_ptc.astype("float32")  # or each call converts its rows from half precision
    return model
