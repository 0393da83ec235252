"""What a strategy has learnt, as one file: JSON and numpy arrays in a zip, without pickle.

In the JSON every object has one key, which says what kind of value it holds.
"""

import io
import json
import zipfile
from collections import Counter, deque
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from archiver.errors import ArchiverError
from archiver.files import write_atomically
from archiver.formats import refuse_newer

FORMAT_VERSION = 1
_STATE = "state.json"
_PLAIN = frozenset({str, int, float, bool, type(None)})
_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset, "deque": deque}


def save(owner: object, path: Path, label: str = "") -> None:
    """Write the `saved` attributes of a Focus, or of anything else that has them."""
    write_atomically(path, dumps(owner, label))


def dumps(owner: object, label: str = "") -> bytes:
    arrays: list[np.ndarray] = []
    state = {"format_version": FORMAT_VERSION, "label": label, "state": _encode(owner, arrays)}
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(_STATE, json.dumps(state, separators=(",", ":")))
        for number, array in enumerate(arrays):
            with archive.open(f"{number}.npy", "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)
    return data.getvalue()


def restore(owner: object, path: Path, label: str = "") -> bool:
    """Put the attributes back. False if there is no such file, or it was saved under another label."""
    try:
        return path.exists() and loads(owner, path.read_bytes(), label, path)
    except (zipfile.BadZipFile, ValueError, LookupError, TypeError, AttributeError, EOFError) as error:
        raise ArchiverError(
            f"{path} is damaged or does not fit the strategy ({error}): remove it to learn anew"
        ) from error


def loads(owner: object, data: bytes, label: str = "", name: Path | str = "the crawl's first model") -> bool:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        document = json.loads(archive.read(_STATE))
        refuse_newer(name, document["format_version"], FORMAT_VERSION)
        if document["label"] != label:
            return False
        _decode(document["state"], owner, archive)
    return True


def _encode(value: Any, arrays: list[np.ndarray]) -> Any:
    if type(value) in _PLAIN:
        return value
    if hasattr(value, "saved"):
        return {"object": {name: _encode_attribute(value, name, arrays) for name in value.saved}}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, Mapping):
        kind = "counter" if isinstance(value, Counter) else "dict"
        return {kind: [_encode_all(value, arrays), _encode_all(value.values(), arrays)]}
    if isinstance(value, list):
        return _encode_all(value, arrays)
    for kind, collection in _COLLECTIONS.items():
        if isinstance(value, collection):
            return {kind: [_encode_all(value, arrays), getattr(value, "maxlen", None)]}
    raise TypeError(f"it holds a {type(value).__name__}")


def _encode_attribute(owner: object, name: str, arrays: list[np.ndarray]) -> Any:
    try:
        return _encode(getattr(owner, name), arrays)
    except (TypeError, AttributeError) as error:
        raise ArchiverError(f"{type(owner).__name__}.{name} cannot be saved: {error}") from error


def _encode_all(values: Iterable[Any], arrays: list[np.ndarray]) -> list[Any]:
    return [value if type(value) in _PLAIN else _encode(value, arrays) for value in values]


def _decode(data: Any, current: Any, archive: zipfile.ZipFile) -> Any:
    """Objects and containers are refilled in place, since parts may share them."""
    if isinstance(data, list):
        return _refilled(current, _decode_all(data, current, archive))
    if not isinstance(data, dict):
        return data
    ((kind, content),) = data.items()
    if kind == "object":
        for name in current.saved:
            setattr(current, name, _decode(content[name], getattr(current, name, None), archive))
        return current
    if kind == "array":
        return np.load(io.BytesIO(archive.read(f"{content}.npy")), allow_pickle=False)
    if kind in ("dict", "counter"):
        known = current if isinstance(current, dict) else Counter() if kind == "counter" else {}
        pairs = zip(_decode_all(content[0], None, archive), content[1], strict=True)
        items = {key: _decode(value, known.get(key), archive) for key, value in pairs}
        known.clear()
        known.update(items)
        return known
    values = _decode_all(content[0], current, archive)
    if hasattr(current, "_make"):
        return current._make(values)
    return _refilled(current, deque(values, content[1]) if kind == "deque" else _COLLECTIONS[kind](values))


def _decode_all(data: list[Any], current: Any, archive: zipfile.ZipFile) -> list[Any]:
    known = iter(current if isinstance(current, list | tuple) else ())
    return [_decode(item, next(known, None), archive) for item in data]


def _refilled(current: Any, values: Any) -> Any:
    if type(current) is not type(values) or isinstance(values, tuple | frozenset):
        return values
    current.clear()
    (current.update if isinstance(values, set) else current.extend)(values)
    return current
