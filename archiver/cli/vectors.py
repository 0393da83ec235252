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
    static: Annotated[
        bool,
        typer.Option("--static", help="Use a fixed vector for each word, which is faster but finds less."),
    ] = False,
    off: Annotated[bool, typer.Option("--off", help="Let new crawls do without word vectors.")] = False,
) -> None:
    """Choose the word vectors with which a focused crawl knows its topic in other words."""
    from archiver.focus.word_vectors import store

    if off and (model or static):
        raise ArchiverError("--off takes neither a model nor --static")
    if off:
        store.choose(None)
        print("New focused crawls will do without word vectors.")
        return
    model = model or store.DEFAULT_MODEL
    store.check_installed()
    print(f"Making word vectors from {model}.", flush=True)
    store.choose(source := store.make(model, static))
    if source.is_static and not static:
        print(
            "These vectors are static. The better kind needs a BERT model for sentences and its config.json."
        )
    print(f"New focused crawls will use them. They are in {source.folder}.")
