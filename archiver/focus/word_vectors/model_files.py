"""The files of a language model, from a folder or from the Hugging Face Hub."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from archiver.errors import ArchiverError

WEIGHTS = "model.safetensors"
LONGEST_CAUSE = 200


def model_file(model: str, name: str) -> Path:
    """`model` is a folder, or a name on the Hub, from which the file is downloaded."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    if Path(model).is_dir():
        if not (path := Path(model, name)).is_file():
            raise ArchiverError(f"the folder {model} has no {name}")
        return path
    try:
        if isinstance(cached := try_to_load_from_cache(model, name), str):
            return Path(cached)
        # Without a network this fails at once, where the download would retry for half a minute.
        get_hf_file_metadata(hf_hub_url(model, name))
        return Path(hf_hub_download(model, name))
    except Exception as error:  # the hub's errors, and those of its HTTP client
        cause = " ".join(str(error.__cause__ or error).split())[:LONGEST_CAUSE]
        raise ArchiverError(
            f"{model} is no folder, and its {name} cannot be fetched from the Hugging Face Hub: {cause}"
        ) from error


@contextmanager
def using(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each library has error classes of its own
        raise ArchiverError(f"cannot use {path}: {error}") from error
