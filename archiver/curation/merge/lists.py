"""Joins the takedown lists and the opt-outs of collections, so that every entry holds in the output."""

from collections.abc import Sequence
from pathlib import Path

from archiver.collection.access import OPT_OUTS, TAKEDOWNS
from archiver.collection.layout import Collection
from archiver.collection.takedowns import read_takedowns
from archiver.crawls.folder import copy_paths
from archiver.curation.merge.drafts import copy_checked, drafting, is_same
from archiver.inputs.files import opened
from archiver.inputs.lines import read_lines

Lists = dict[Path, list[str]]  # the entries of each file


def plan_lists(sources: Sequence[Collection], out: Collection) -> dict[Path, Lists]:
    """For each list of the output, the files that make it up. A bad entry is an error."""
    return {
        out.root / name: {
            path: list(read(path))
            for collection in (out, *sources)
            if (path := collection.root / name).exists() or path.is_symlink()
        }
        for name, read in ((TAKEDOWNS, read_takedowns), (OPT_OUTS, _lines))
    }


def _lines(path: Path) -> list[str]:
    with opened(path) as file:
        return [text for _, line in read_lines(file, path) if (text := line.strip())]


def join_lists(lists: Lists, target: Path) -> None:
    """A list that has every entry is taken as it is. Otherwise they are rewritten, as tables do not join."""
    entries = dict.fromkeys(entry for listed in lists.values() for entry in listed)
    whole = next((path for path, listed in lists.items() if entries.keys() == set(listed)), None)
    if not lists or whole == target:
        return
    for original in (target,) * (target in lists) if whole else lists:  # for the notes in them
        kept = copy_paths(target.parent, f"{target.stem}-before-merge", target.suffix)
        with drafting(next(path for path in kept if not path.exists() or is_same(original, path))) as draft:
            copy_checked(original, draft)
    with drafting(target) as draft:
        if whole:
            copy_checked(whole, draft)
        else:
            draft.write_text("".join(f"{entry}\n" for entry in entries), encoding="utf-8")
