"""A damaged file gives all its readable records, and says where the damage is."""

import random

import pytest

from archiver.analysis.archives.extract import extract_file, is_archive
from archiver.collection.warc.foreign import records as scanning
from archiver.collection.warc.foreign import stretches
from support.archives import HEAD, PACKINGS, arc, body, extract, intact, packed, warc

both_formats = pytest.mark.parametrize("record", [warc, arc])


@both_formats
@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("length", [20, 300, 10**17, -5])
def test_a_wrong_length_costs_nothing(tmp_path, record, packing, length):
    records = [record(0), record(1, Content_Length=length), *map(record, range(2, 6))]
    result, rows = extract(tmp_path, PACKINGS[packing](records))
    assert intact(rows) == list(range(6))
    [damage] = result.damaged
    assert damage.file == str(tmp_path / "input")
    assert damage.offset == (0 if packing == "whole" else len(PACKINGS[packing](records[:1])))


@both_formats
@pytest.mark.parametrize("pack", [bytes, packed])
@pytest.mark.parametrize("at", [0, 1, 3])
def test_garbage_between_records_is_named_and_passed(tmp_path, record, pack, at):
    pieces = [pack(record(number)) for number in range(3)]
    pieces.insert(at, random.Random(at).randbytes(600_000))
    result, rows = extract(tmp_path, b"".join(pieces))
    assert intact(rows) == [0, 1, 2]
    assert [damage.offset for damage in result.damaged] == [len(b"".join(pieces[:at]))]


@both_formats
@pytest.mark.parametrize("packing", PACKINGS)
def test_a_file_that_is_cut_off_gives_what_it_has(tmp_path, record, packing):
    last = record(2, HEAD + body(2) + random.Random(1).randbytes(2000))
    result, rows = extract(tmp_path, PACKINGS[packing]([record(0), record(1), last])[:-500])
    assert (intact(rows), len(result.damaged)) == ([0, 1, 2], 1)


def test_a_bad_checksum_costs_a_whole_file_nothing_and_a_single_record_itself(tmp_path):
    def spoilt(data):
        return packed(data)[:-8] + bytes(8)

    result, rows = extract(tmp_path, spoilt(warc(0) + warc(1)) + spoilt(warc(2)) + packed(warc(3)))
    assert intact(rows) == [0, 1, 3]
    assert [damage.cause for damage in result.damaged] == ["the gzip data is corrupt"] * 2


@pytest.mark.parametrize("packing", PACKINGS)
def test_blocks_larger_than_what_is_kept(tmp_path, monkeypatch, packing):
    monkeypatch.setattr(scanning, "MAX_BLOCK", 1000)
    monkeypatch.setattr(stretches, "LOOKBACK", 1000)
    large = warc(2, HEAD + body(2) + b" " * 2_000_000)
    result, rows = extract(
        tmp_path, PACKINGS[packing]([warc(0), warc(1, Content_Length=10**6), large, warc(3)])
    )
    assert (intact(rows), len(result.damaged)) == ([0, 1, 2, 3], 1)


@pytest.mark.parametrize(
    "content", [b"", b"\n\n", b"some notes", packed(b""), packed(b"notes"), b"PK\x03\x04", None]
)
def test_what_is_no_archive_is_damage(tmp_path, content):
    path = tmp_path / "input"
    if content is not None:
        path.write_bytes(content)
    result = extract_file(str(path), str(tmp_path / "links.parquet"))
    assert (result.records, bool(result.damaged), is_archive(path)) == (0, True, False)


def mutated(data, chance):
    at, size = chance.randrange(len(data)), chance.choice([1, 3, 40, 400])
    new = chance.choice([b"", chance.randbytes(size), bytes(size), b"\n" * size, b"9" * size])
    return data[:at] + new + data[at + chance.choice([0, size]) :]


@both_formats
@pytest.mark.parametrize("packing", PACKINGS)
def test_untouched_records_survive_any_mutation_of_the_others(tmp_path, record, packing):
    for seed in range(40):
        chance = random.Random(seed)
        pieces = [(packed if packing == "by record" else bytes)(record(number)) for number in range(8)]
        touched = chance.sample(range(8), 2)
        for number in touched:
            pieces[number] = mutated(pieces[number], chance)
        data = b"".join(pieces)
        result, rows = extract(tmp_path, packed(data) if packing == "whole" else data)
        # What is left of an ARC header that was cut off inside its URL reads as the start of the next URL.
        glued = {
            n + 1 for n in touched if record is arc and packing != "by record" and b"\n" not in pieces[n]
        }
        assert set(intact(rows)) >= set(range(8)) - set(touched) - glued, seed
        assert result.records >= 8 or result.damaged or glued, seed
