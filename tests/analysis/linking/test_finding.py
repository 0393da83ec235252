import os
from pathlib import Path

import pytest

from archiver.analysis.linking.finding import find_archives, read_path_list
from archiver.errors import ArchiverError
from support.linking import warc


def names(found):
    return sorted(Path(source.path).name for source in found.sources)


def test_a_folder_is_searched_and_the_rest_is_named(tmp_path):
    for name in ("a.warc", "x/y/b.warc", "nameless", "c.warc.gz.open", "d.warc.wat.gz", ".snapshot/a.warc"):
        warc(tmp_path / name, "one")
    (tmp_path / "a.cdxj").write_text("index")
    (tmp_path / "notes.txt").write_text("notes")
    (tmp_path / "gone.warc").symlink_to("nowhere")
    os.mkfifo(tmp_path / "pipe.warc")
    warc(tmp_path / "out/_state/e.warc", "one")
    found = find_archives([tmp_path], tmp_path / "out")
    assert names(found) == ["a.warc", "b.warc", "nameless"]
    assert {Path(file).name: reason for file, reason in found.passed_over} == {
        ".snapshot": "hidden",
        "a.cdxj": "index",
        "c.warc.gz.open": "still being written",
        "d.warc.wat.gz": "WAT",
        "notes.txt": "not an archive",
        "pipe.warc": "not an archive",
    }
    assert [damage.file for damage in found.unreachable] == [str(tmp_path / "gone.warc")]


def test_a_file_counts_once_by_any_route(tmp_path):
    file = warc(tmp_path / "a.warc", "one")
    (tmp_path / "hard.warc").hardlink_to(file)
    (tmp_path / "soft.warc").symlink_to(file)
    (tmp_path / "loop").symlink_to(tmp_path)
    assert names(find_archives([file, tmp_path, tmp_path / "loop/a.warc"], tmp_path / "out")) == ["a.warc"]


def test_a_named_file_is_read_whatever_it_is_called(tmp_path):
    found = find_archives([tmp_path, warc(tmp_path / "a.warc.open", "one")], tmp_path / "out")
    assert (names(found), found.passed_over) == (["a.warc.open"], [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_list_of_paths(tmp_path, encoding):
    first, second = warc(tmp_path / "café 1.warc", "one"), warc(tmp_path / "b.warc ", "two")
    listing = tmp_path / "list.txt"
    listing.write_text(f'# 2009\r\n\r\n "{first}" \r\n{second}', encoding)
    assert list(read_path_list(listing)) == [first, second]


def test_a_missing_path_in_a_list_is_named_with_its_line(tmp_path):
    listing = tmp_path / "list.txt"
    listing.write_text(f"{tmp_path}\n{tmp_path}/gone.warc\n")
    with pytest.raises(ArchiverError, match=r"line 2: .*gone\.warc"):
        list(read_path_list(listing))
