import pytest

from archiver.inputs.units import parse_count, parse_duration, parse_size


@pytest.mark.parametrize(
    ("parse", "expected", "spellings"),
    [
        (parse_count, 5, ["5", " 5 ", "5.0", "5,00", "+5", "005"]),
        (parse_count, 0, ["0", "0.000"]),
        (parse_count, 10_000, ["10.000", "10,000", "10 000", "10\u202f000", "10'000", "1e4", "10.000,00"]),
        (parse_count, 1_500_000, ["1.500.000", "1,500,000.0", "1,50E+06"]),
        (parse_size, 1_500_000_000, ["1.5 GB", "1,5gb", "1500M", "1.500.000.000", "1.500.000 kB", "1.5e9"]),
        (parse_size, 1536, ["1.5 KiB", "1536 bytes", "1.536 B", "1536.0"]),
        (parse_duration, 9000, ["2h30m", "2 uur 30 minuten", "2.5h", "9000", "02:30:00", "150 min"]),
        (parse_duration, 0.5, ["0,5", ".5", "0.500", "500ms", "0.5 s"]),
    ],
)
def test_spellings(parse, expected, spellings):
    assert {text: parse(text) for text in spellings} == dict.fromkeys(spellings, expected)


@pytest.mark.parametrize("parse", [parse_count, parse_size, parse_duration])
@pytest.mark.parametrize(
    "text", ["", "-1", "veel", "nan", "inf", "1e99", "1.2.3", "1,00,0", "5 apples", "1:30"]
)
def test_nonsense_is_named(parse, text):
    with pytest.raises(ValueError, match=repr(text)):
        parse(text)


@pytest.mark.parametrize("parse", [parse_count, parse_size])
def test_pages_and_bytes_have_no_fraction(parse):
    with pytest.raises(ValueError, match="write one like"):
        parse("1,5")


@pytest.mark.parametrize(("parse", "text"), [(parse_size, "1.500 MB"), (parse_duration, "1,500")])
def test_a_separator_that_could_be_either_is_refused_with_both_readings(parse, text):
    with pytest.raises(ValueError, match=r"write 1500 or 1\.5$"):
        parse(text)


@pytest.mark.parametrize("text", ["1,500", "2.250"])
def test_a_size_that_may_be_a_fraction_needs_its_unit(text):
    with pytest.raises(ValueError, match="lacks its unit"):
        parse_size(text)
    assert parse_size("500,000") == 500_000
