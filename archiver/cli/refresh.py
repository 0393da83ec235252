"""`archiver refresh`: how often to revisit each page, and how well that would work."""

from pathlib import Path
from typing import Annotated, Any

import typer

from archiver.cli.destinations import check_outputs
from archiver.cli.output import AsJson, PlotFile, spinner
from archiver.errors import ArchiverError
from archiver.inputs.units import parse_duration
from archiver.terminal import print_json, with_provenance

refresh = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Plan and simulate revisits.")

PAGES, DAYS = 1_000, 1_095  # of a simulation on Poisson pages


def _days(text: str) -> float:
    """A bare number is days here, as rates and budgets are by the day."""
    try:
        days = (
            parse_duration(f"{text}d" if text.strip()[-1:].isdigit() and ":" not in text else text) / 86_400
        )
    except ValueError:
        days = 0
    if not days:
        raise typer.BadParameter(f"{text!r} is not a time above 0; write days, or one like 12h or 2w")
    return days


def _time(meaning: str) -> Any:
    return typer.Option(parser=lambda text: _days(str(text)), metavar="DAYS", help=meaning)


RatesFile = Annotated[
    Path | None, typer.Option(metavar="CSV", help="Columns url, rate (changes a day) and, if wanted, weight.")
]
LeastInterval = Annotated[float | None, _time("Visit no page more often, as in 6h.")]
GreatestInterval = Annotated[float | None, _time("Visit every page at least this often, as in 90d.")]


@refresh.command("plan")
def plan_command(
    budget: Annotated[float, typer.Option(metavar="N", help="Fetches a day, for all pages together.")],
    collection: Annotated[
        Path | None, typer.Argument(metavar="[COLLECTION]", help="Estimate the rates from its captures.")
    ] = None,
    rates: RatesFile = None,
    policy: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="balanced (the default), uniform, proportional, freshness or age."),
    ] = None,
    min_interval: LeastInterval = None,
    max_interval: GreatestInterval = None,
    out: Annotated[Path | None, typer.Option(metavar="CSV", help="Write each page's frequency.")] = None,
    plot: PlotFile = None,
    as_json: AsJson = False,
) -> None:
    """Share a budget of fetches between pages, and show the freshness and age to expect."""
    import orjson

    from archiver.analysis.refresh.report import plan_lines
    from archiver.analysis.refresh.studies import pages_to_plan, plan_revisits
    from archiver.refresh.plan import DEFAULT_POLICY, check_policy

    check_policy(policy := policy or DEFAULT_POLICY)
    _check_plot(plot)
    check_outputs(filter(None, (collection, rates)), out, plot)
    pages = pages_to_plan(collection, rates)
    document = plan_revisits(pages, budget, policy, min_interval, max_interval, out, plot)
    if as_json:  # orjson, as the standard library takes seconds over a million numbers
        options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_INDENT_2
        print(orjson.dumps(with_provenance(document), option=options).decode())
    else:
        print(*plan_lines(document, pages), sep="\n")


@refresh.command("simulate")
def simulate_command(
    trace: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Recorded changes: columns url and time.")
    ] = None,
    start: Annotated[str | None, typer.Option(metavar="DATE", help="Where to begin in the trace.")] = None,
    rates: RatesFile = None,
    pages: Annotated[
        int | None, typer.Option(metavar="N", min=1, help=f"Without a file: how many.  [default: {PAGES}]")
    ] = None,
    days: Annotated[float | None, _time(f"How long, for Poisson pages.  [default: {DAYS}]")] = None,
    budget: Annotated[float | None, typer.Option(metavar="N", min=0, help="Fetches a day.")] = None,
    every: Annotated[float | None, _time("Or: one fetch for each page in this time.  [default: 30]")] = None,
    policy: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Policies or nutch, with commas.  [default: all]"),
    ] = None,
    cycle: Annotated[float, _time("Between plans, batches, and swaps of a shadow.")] = 7,
    batch: Annotated[float, _time("How long a batch runs.")] = 1,
    min_interval: LeastInterval = None,
    max_interval: GreatestInterval = None,
    known_rates: Annotated[bool, typer.Option("--known-rates", help="Plan with the true rates.")] = False,
    random_seed: Annotated[int, typer.Option(metavar="N", min=0, help="For changes and first visits.")] = 0,
    plot: PlotFile = None,
    as_json: AsJson = False,
) -> None:
    """Compare policies, batch with steady and shadow with in place, on Poisson pages or a trace."""
    from archiver.analysis.refresh import studies
    from archiver.analysis.refresh.report import simulation_lines
    from archiver.refresh.simulation import Setting

    names = studies.policies_named(policy or ())
    _at_most_one(trace=trace, rates=rates, pages=pages)
    _at_most_one(trace=trace, days=days)
    _at_most_one(budget=budget, every=every)
    _check_plot(plot)
    check_outputs(filter(None, (trace, rates)), plot)
    if start and not trace:
        raise ArchiverError("--start needs --trace")
    changes, truth = (
        studies.recorded_changes(trace, start)
        if trace
        else studies.poisson_changes(rates, pages or PAGES, days or DAYS, random_seed)
    )
    setting = Setting(
        budget=budget,
        every=every or Setting.every,
        cycle=cycle,
        batch=batch,
        least_interval=min_interval,
        greatest_interval=max_interval,
        weights=truth.weights,
        known_rates=truth.rates if known_rates else None,
        seed=random_seed,
    )
    with spinner("Simulating") as show_step:
        document = studies.compare_policies(changes, names, setting, plot, show_step)
    if as_json:
        print_json(document)
    else:
        print(*simulation_lines(document), sep="\n")


def _at_most_one(**options: object) -> None:
    if len(given := [f"--{name}" for name, value in options.items() if value is not None]) > 1:
        raise ArchiverError(f"{' and '.join(given)} do not go together")


def _check_plot(path: Path | None) -> None:
    if path:
        from archiver.analysis.plotting import check_plot

        check_plot(path)
