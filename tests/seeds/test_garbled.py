import pytest

from archiver.inputs.lines import clean
from archiver.inputs.text import CODE_PAGES
from archiver.seeds.garbled import is_garbled


@pytest.mark.parametrize("encoding", CODE_PAGES)
@pytest.mark.parametrize("word", ["café", "één", "Île", "Łódź", "Москва", "東京", "prix-€"])
def test_utf8_that_was_read_in_a_code_page_is_garbled(word, encoding):
    assert is_garbled(clean(word.encode().decode(encoding, "replace")))
    assert not is_garbled(word)


@pytest.mark.parametrize("word", ["día", "voilà"])
def test_so_is_a_letter_whose_second_byte_is_cleaned_away(word):
    assert is_garbled(clean(word.encode().decode("cp1252")))


@pytest.mark.parametrize(
    "word", ["l\u2019école", "Paris\u2013Évry", "LesÉchos", "SÃO", "IRMÃ", "Úštěk", "√2", "Âme"]
)
def test_real_words_are_not(word):
    assert not is_garbled(word)
