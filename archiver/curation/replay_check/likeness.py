"""How much of a harvested picture or text is seen again, in any of several looks at the replay."""

import re
from base64 import b64encode
from collections import Counter
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

SIZE = (320, 200)  # at which pictures are compared, so that anti-aliasing and a cursor fall away
CELL = 20
FLAT = 2.0  # a cell whose greys deviate less shows nothing
ALIKE = 0.6  # the correlation of two cells that show the same, even if one is dimmed
THUMBNAIL = (640, 400)
MAX_QUOTED = 300

# These scripts put no spaces between words.
_WORD = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]|\w+")

Greys = NDArray[np.float32]


class PictureLikeness:
    """Only the cells that show something count, so that a blank page is not mostly like a sparse one."""

    def __init__(self, harvested: bytes) -> None:
        self._cells = _cells(_greys(harvested))
        self._wanted = self._cells.std(axis=1) > FLAT
        self._seen = np.zeros_like(self._wanted)
        self.is_blank = True

    def look(self, replayed: bytes) -> None:
        greys = _greys(replayed)
        self.is_blank &= not (_cells(greys).std(axis=1) > FLAT).any()
        # A banner at the top, in one of the two, moves all that is below it.
        shifted = (self._matches(np.roll(greys, rows, axis=0)) for rows in range(-SIZE[1] // 3, SIZE[1] // 3))
        self._seen |= self._matches(greys) | max(shifted, key=np.count_nonzero)

    @property
    def lost(self) -> int:
        return int(self._wanted.sum() - self._seen.sum())

    @property
    def share(self) -> float:
        return 1 - self.lost / max(int(self._wanted.sum()), 1)

    def _matches(self, greys: Greys) -> NDArray[np.bool_]:
        cells = _cells(greys)
        together = (cells * self._cells).mean(axis=1)
        return np.asarray(self._wanted & (together > ALIKE * cells.std(axis=1) * self._cells.std(axis=1)))


class TextLikeness:
    """All numbers are alike, as clocks and counters change them."""

    def __init__(self, harvested: str) -> None:
        self._text, self._wanted = harvested, _words(harvested)
        self._seen: Counter[str] = Counter()

    def look(self, replayed: str) -> None:
        self._seen |= _words(replayed)

    @property
    def is_blank(self) -> bool:
        return not self._seen

    @property
    def lost(self) -> int:
        return (self._wanted - self._seen).total()

    @property
    def share(self) -> float:
        return 1 - self.lost / max(self._wanted.total(), 1)

    def lost_lines(self) -> str:
        """The start of them, to quote."""
        lines = (" ".join(line.split()) for line in self._text.splitlines())
        text = " / ".join(line for line in lines if any(word not in self._seen for word in _words(line)))
        return text[:MAX_QUOTED] + "…" * (len(text) > MAX_QUOTED)


def thumbnail(screenshot: bytes) -> str:
    """A JPEG, in base64."""
    if not screenshot:
        return ""
    _opened(screenshot).resize(THUMBNAIL, Image.Resampling.LANCZOS).save(
        jpeg := BytesIO(), "JPEG", quality=75
    )
    return b64encode(jpeg.getvalue()).decode()


def _opened(screenshot: bytes) -> Image.Image:
    return Image.open(BytesIO(screenshot), formats=["PNG"]).convert("RGB")


def _greys(screenshot: bytes) -> Greys:
    image = _opened(screenshot).convert("L") if screenshot else Image.new("L", SIZE)
    return np.asarray(
        image.resize(SIZE, Image.Resampling.BOX).filter(ImageFilter.GaussianBlur(0.7)), np.float32
    )


def _cells(greys: Greys) -> Greys:
    """A row for each, less its mean."""
    cells = greys.reshape(-1, CELL, SIZE[0] // CELL, CELL).swapaxes(1, 2).reshape(-1, CELL * CELL)
    return np.asarray(cells - cells.mean(axis=1, keepdims=True))


def _words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(re.sub(r"\d+", "0", text)))
