"""The seed list that a spider uses when it is given none."""

from pathlib import Path

from archiver.errors import ArchiverError

_PACKAGE = Path(__file__).resolve().parents[1]
_FOLDERS = (_PACKAGE / "starter_seeds", _PACKAGE.parent / "seeds")  # in a wheel, in a checkout


def starter_list(spider_name: str) -> Path:
    for folder in _FOLDERS:
        for path in sorted(folder.glob("*.*")):
            if path.name.partition(".")[0] == spider_name:
                return path
    raise ArchiverError(f"{spider_name} has no starter list; give it seeds with -a seeds=FILE")
