import shutil
import subprocess

import pytest

from archiver.collection.layout import Collection
from archiver.collection.writing.recovery import recover
from archiver.curation.integrity.repair import repair
from archiver.curation.integrity.verify import verify
from archiver.curation.merge.collections import merge
from archiver.errors import ArchiverError
from support.captures import crash, flip, harvest, page

GZIP_TIME = 4  # a byte that no CRC or digest covers


def sha256sum_accepts(collection):
    command = ["sha256sum", "--strict", "-c", *collection.checksums.iterdir()]
    result = subprocess.run(command, cwd=collection.root, capture_output=True, text=True, check=False)
    return result.returncode == 0 and result.stdout.count(": OK") == len(collection.sealed_warcs())


@pytest.fixture
def warc(collection):
    return harvest(collection, [page(1), page(2)])[0].warc


def test_closing_recovery_and_merge_all_leave_checksums(collection, warc, tmp_path):
    kept, _ = crash(collection, [page(3), page(4)], crawl="other")
    recover(collection, lambda _: kept.end)
    merge([collection.root], tmp_path / "merged")
    assert len(collection.sealed_warcs()) == 2
    assert sha256sum_accepts(collection) and sha256sum_accepts(Collection.open(tmp_path / "merged"))


def test_a_changed_byte_stays_a_problem(collection, warc):
    flip(collection.warc_path(warc), GZIP_TIME)
    collection.index_path(warc).unlink()
    assert repair(collection, lambda _: None).remaining
    [problem] = verify(collection, record_checksums=True).problems
    assert "has changed" in problem.cause and not sha256sum_accepts(collection)


def test_a_warc_is_missed_by_its_checksum_alone(collection, warc):
    for path in (collection.warc_path(warc), collection.index_path(warc), collection.links_path(warc)):
        path.unlink()
    [problem] = verify(collection).problems
    assert problem.file == f"archive/{warc}" and "missing" in problem.cause


def test_only_sound_warcs_get_a_checksum_later_and_only_when_asked(collection, warc):
    damaged = harvest(collection, [page(3)], crawl="other")[0].warc
    shutil.rmtree(collection.checksums)
    result = verify(collection)
    assert result.ok and "--record-checksums" in result.notes[0]
    flip(collection.warc_path(damaged), 700)
    repair(collection, lambda _: None)
    assert not list(collection.checksums.iterdir())
    verify(collection, record_checksums=True)
    assert list(collection.checksums.iterdir()) == [collection.checksum_path(warc)]


def test_a_damaged_checksum_is_a_problem_and_a_newer_one_is_refused(collection, warc):
    collection.checksum_path(warc).write_bytes(b"\xff")
    assert "is damaged" in verify(collection, record_checksums=True).problems[0].cause
    collection.checksum_path(warc).write_text("# format_version 2\n")
    with pytest.raises(ArchiverError, match="upgrade"):
        verify(collection)
