"""`archiver vectors`."""

from typing import Annotated

import typer

from archiver.errors import ArchiverError


def vectors(
    model: Annotated[
        str | None,
        typer.Argument(
            metavar="[MODEL]",
            help="A model's name on the Hugging Face Hub, or its folder. "
            "The default knows Dutch and some 50 other languages, and is a download of 480 MB.",
        ),
    ] = None,
    off: Annotated[bool, typer.Option("--off", help="Let new crawls do without word vectors.")] = False,
) -> None:
    """Set up word vectors, with which a focused crawl knows its topic in other words."""
    from archiver.focus.word_vectors import store

    if off and model:
        raise ArchiverError("give a model or --off, not both")
    if off:
        store.choose(None)
        print("New focused crawls will do without word vectors.")
        return
    model = model or store.DEFAULT_MODEL
    store.check_installed()
    print(f"Making word vectors from {model}.", flush=True)
    store.choose(source := store.make(model))
    print(f"New focused crawls will use them. They are in {source.folder}.")
