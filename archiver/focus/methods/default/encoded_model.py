"""The topic model with an encoder, which reads how each page opens."""

import numpy as np

from archiver.focus.methods.default.features import Array
from archiver.focus.methods.default.semantic_model import MeaningModel
from archiver.focus.page import Page
from archiver.focus.word_vectors.encoder import Encoder

ENCODED_CALIBRATION = {
    "constant": 0.25,
    "nearer to the topic than to the rest": 2.2,
    "as near to the examples as they are to each other": 0.7,
    "nearer to the topic than the rest is": 0.0,  # adds nothing to the next
    "opens as the topic's pages do": 4.5,
}
USUAL_COSINE = 0.5
OPENING_TOKENS = 40
OPENING_WORDS = 600  # in which the opening is sought
LEAST_INTRO = 80  # characters; with fewer, the page's text is not in its paragraphs
MENU_GAP = 25  # characters between two links of a menu, at most


class EncodedModel(MeaningModel):
    calibration = ENCODED_CALIBRATION

    def __init__(self, encoder: Encoder) -> None:
        super().__init__(encoder.width)
        self._encoder = encoder

    def _meaning(self, page: Page, repeated: str) -> Array:
        return np.asarray(self._encoder.of([opening(page, repeated)], OPENING_TOKENS)[0])

    def _sign(self, to_topic: Array, to_rest: Array) -> Array:
        """It says nothing until some page is on the topic."""
        return np.asarray(self.shares[0].sum() * (to_topic - USUAL_COSINE))


def opening(page: Page, repeated: str) -> str:
    """The title and the intro, or else the text without what its site repeats and its first links."""
    if len(page.intro) >= LEAST_INTRO and page.intro[:LEAST_INTRO] not in repeated:
        return f"{page.title} {page.intro}"
    words, unwanted = [], repeated.split()[::-1]
    for word in page.text.split(maxsplit=OPENING_WORDS)[:OPENING_WORDS]:
        if unwanted and word == unwanted[-1]:
            unwanted.pop()
        else:
            words.append(word)
    text, start = " ".join(words).removeprefix(page.title), 0
    for link in page.links[:OPENING_WORDS]:
        if (at := text.find(link.anchor, start, start + MENU_GAP + len(link.anchor))) >= 0:
            start = at + len(link.anchor)
    return f"{page.title} {text[start:].strip()}"
