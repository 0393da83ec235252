"""The language that most of a text is in."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from archiver.analysis.extras import require

SAMPLES = 5
SAMPLE_CHARS = 160
LEAST_LETTERS = 12
SURE = 0.5


def language_of(lines: Sequence[str], declared: str = "") -> str:
    """An ISO 639 code, or "" if the words do not tell. `declared` only settles doubt, as templates lie."""
    sample = " ".join(lines)[:600]
    language, chance = _identifier().classify(sample)
    return str(language) if chance > SURE else declared[:2].lower()


@cache
def _identifier() -> Any:
    langid = require("py3langid.langid")
    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE, norm_probs=True)
