"""What counts as the same picture, and as the same text."""

from io import BytesIO

import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter

from archiver.curation.replay_check.likeness import PictureLikeness, TextLikeness

WORDS = [
    "Het",
    "museum",
    "toont",
    "de",
    "geschiedenis",
    "van",
    "de",
    "polder",
    "en",
    "van",
    "wie",
    "er",
    "woonden",
    "en",
    "werkten",
]


def page(left=300, top=40, size=18, lines=20):
    image = Image.new("RGB", (1280, 800), "white")
    for n in range(lines):
        line = " ".join(WORDS[n % 7 :] + WORDS[: n % 5])
        ImageDraw.Draw(image).text((left, top + n * size * 1.7), line, "black", font_size=size)
    return image


def share(harvested, *looks):
    def png(image):
        image.save(file := BytesIO(), "PNG")
        return file.getvalue()

    likeness = PictureLikeness(png(harvested))
    for look in looks:
        likeness.look(png(look))
    return likeness.share


@pytest.mark.parametrize(
    "replayed",
    [page().filter(ImageFilter.SMOOTH), ImageEnhance.Brightness(page()).enhance(0.4), page(top=130)],
    ids=["anti-aliased", "dimmed by a dialog", "below a banner"],
)
def test_the_same_picture(replayed):
    assert share(page(), replayed) > 0.9


@pytest.mark.parametrize("replayed", [page(lines=0), page(left=8, size=14)], ids=["blank", "unstyled"])
def test_another_picture(replayed):
    assert share(page(), replayed) < 0.3


def test_a_sparse_page_is_not_like_a_blank_one_but_any_look_may_show_it():
    assert share(page(lines=1), page(lines=0)) == 0
    assert share(page(lines=1), page(lines=0), page(lines=1), page(lines=0)) == 1


@pytest.mark.parametrize(
    ("harvested", "replayed", "expected"),
    [
        ("Het is 12:59", "Het is 13:00", 1),
        ("Welkom", "Wij gebruiken cookies\nWelkom", 1),
        ("Prijzen 1 2 3", "Prijzen", 0.25),
        ("国立国会図書館へ", "国立国会", 0.5),
    ],
)
def test_only_lost_words_count(harvested, replayed, expected):
    likeness = TextLikeness(harvested)
    likeness.look(replayed)
    assert likeness.share == expected
