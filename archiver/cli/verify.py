"""`archiver verify` and `archiver repair`."""

from typing import Annotated

import typer

from archiver.cli.output import AsJson, CollectionPath, print_lines
from archiver.terminal import counted, print_json, printable


def verify(
    path: CollectionPath,
    as_json: AsJson = False,
    record_checksums: Annotated[
        bool, typer.Option("--record-checksums", help="Record a checksum for each sound WARC that has none.")
    ] = False,
) -> None:
    """Check every checksum, record, digest, index line and link record of a collection."""
    from archiver.collection.layout import Collection
    from archiver.curation.integrity.verify import verify as verify_collection

    result = verify_collection(Collection.open(path, allow_unfinished=True), record_checksums)
    if as_json:
        problems = [problem._asdict() for problem in result.problems]
        print_json({**result._asdict(), "problems": problems})
    else:
        sizes = [counted(result.counts[f"{noun.lower()}s"], noun) for noun in ("WARC", "capture", "link")]
        verdict = "All is sound." if result.ok else f"Found {counted(len(result.problems), 'problem')}."
        print_lines([*result.problems, *result.notes, f"Checked {', '.join(sizes)}. {verdict}"])
        if not result.ok:
            print(printable(f"`archiver repair {path}` mends what it can."))
    raise typer.Exit(0 if result.ok else 1)


def repair(
    path: CollectionPath,
    as_json: AsJson = False,
    accept_losses: Annotated[
        bool, typer.Option("--accept-losses", help="Record that missing WARCs or machines are gone for good.")
    ] = False,
) -> None:
    """Seal the WARCs that a crash left open, and rebuild wrong or missing indexes and link records."""
    from archiver.collection.layout import Collection
    from archiver.curation.integrity.repair import repair as repair_collection
    from archiver.runtime.worker.recovery import committed_lengths

    collection = Collection.open(path)
    done, remaining = repair_collection(collection, committed_lengths(collection), accept_losses)
    if as_json:
        problems = [problem._asdict() for problem in remaining]
        print_json({"ok": not remaining, "done": done, "remaining": problems})
    else:
        verdict = "All is sound." if done else "Nothing needed repair."
        if remaining:
            verdict = f"{counted(len(remaining), 'problem')} could not be repaired."
        print_lines([*done, *remaining, verdict])
    raise typer.Exit(1 if remaining else 0)
