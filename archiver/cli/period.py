"""The options that choose a period or harvests. `Period.parse` takes their values."""

from typing import Annotated

import typer

From = Annotated[
    str | None,
    typer.Option("--from", metavar="DATE", help="Only captures from this year, month or day on, as 2008-04."),
]
To = Annotated[
    str | None, typer.Option("--to", metavar="DATE", help="Only captures up to and including this date.")
]
Crawls = Annotated[
    list[str] | None,
    typer.Option("--crawl", metavar="NAME", help="Only this harvest and its patches. Repeatable."),
]
