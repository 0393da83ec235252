"""Moves a crawl's examples from examples.zip, where earlier releases kept them, into its store."""

from pathlib import Path

from archiver.focus.saving import restore
from archiver.focus.topic import Topic
from archiver.frontier.store import Batch, Store
from archiver.modes.focused.examples import ExamplePages
from archiver.modes.focused.model_file import FIRST
from archiver.modes.focused.start import Start, names_in_store
from archiver.runtime.setup.stores import totals_in


async def move_examples(folder: Path, store: Store, topic: Topic, digest: str) -> None:
    """Those of another topic are of no further use."""
    if not (path := folder / "examples.zip").exists():
        return
    if restore(examples := ExamplePages(topic), path, digest):
        start, _, note = names_in_store(digest)
        are_studied = (await totals_in(store)).get(f"focus/{digest}")
        if are_studied and (folder / FIRST).exists():
            values = {start: Start([], path.read_bytes(), (folder / FIRST).read_bytes()).encode()}
        else:
            values = {note + url: examples.note_on(url) for url in (*examples.pages, *examples.moved)}
        await store.commit(Batch(values=values))
    path.unlink()
