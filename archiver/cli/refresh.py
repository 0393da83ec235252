"""`archiver refresh`: how often to revisit each page, and how well that would work."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from archiver.analysis.arguments import comma_separated
from archiver.cli.destinations import check_outputs
from archiver.cli.output import AsJson, PlotFile, spinner
from archiver.errors import ArchiverError, did_you_mean
from archiver.inputs.units import parse_duration
from archiver.terminal import print_json

if TYPE_CHECKING:
    from archiver.analysis.refresh.files import Rates
    from archiver.refresh.trace import Trace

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

    from archiver.analysis.refresh.files import write_plan
    from archiver.analysis.refresh.report import plan_document, plan_lines, plan_title
    from archiver.refresh.plan import DEFAULT_POLICY, check_policy, plan

    check_policy(policy := policy or DEFAULT_POLICY)
    _check_plot(plot)
    check_outputs(filter(None, (collection, rates)), out, plot)
    pages = _pages(collection, rates)
    chosen, uniform = (
        plan(pages.rates, budget, name, pages.weights, min_interval, max_interval)
        for name in (policy, "uniform")
    )
    document = plan_document(pages, budget, policy, chosen, uniform)
    if out:
        write_plan(out, pages, chosen.frequencies)
    if plot:
        from archiver.analysis.refresh.plot import draw_plan

        draw_plan(plot, f"Revisits for {plan_title(document)}", policy, pages.rates, chosen.frequencies)
    if as_json:  # orjson, as the standard library takes seconds over a million numbers
        print(orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_INDENT_2).decode())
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
    from archiver.analysis.refresh.report import outcome_document, simulation_lines, simulation_title
    from archiver.refresh.simulation import MODES, POLICIES, Setting, simulate

    names = list(filter(None, comma_separated(policy or ()))) or POLICIES
    if unknown := next((name for name in names if name not in POLICIES), None):
        raise ArchiverError(f"there is no refresh policy {unknown!r}{did_you_mean(unknown, POLICIES)}")
    _at_most_one(trace=trace, rates=rates, pages=pages)
    _at_most_one(trace=trace, days=days)
    _at_most_one(budget=budget, every=every)
    _check_plot(plot)
    check_outputs(filter(None, (trace, rates)), plot)
    if start and not trace:
        raise ArchiverError("--start needs --trace")
    changes, truth = (
        _recorded(trace, start) if trace else _poisson(rates, pages or PAGES, days or DAYS, random_seed)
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
    results: dict[str, dict[str, Any]] = {name: {} for name in names}
    with spinner("Simulating") as show_step:
        for name, modes in results.items():
            show_step(f"Simulating {name}")
            modes |= {mode: outcome_document(simulate(changes, name, mode, setting)) for mode in MODES}
    document: dict[str, Any] = {
        "pages": len(changes.births),
        "changes": changes.changes,
        "days": changes.days,
    }
    document |= {"budget": budget, "every": setting.every if budget is None else None}
    document |= {"cycle": cycle, "batch": batch, "known_rates": known_rates, "policies": results}
    if plot:
        from archiver.analysis.refresh.plot import draw_scores

        draw_scores(plot, f"Refresh policies on {simulation_title(document)}", results)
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


def _pages(collection: Path | None, rates: Path | None) -> "Rates":
    from archiver.analysis.refresh.files import Rates, read_rates

    if rates and not collection:
        return read_rates(rates)
    if rates or not collection:
        raise ArchiverError("give either a collection or --rates CSV")
    if collection.is_file():
        raise ArchiverError(f"{collection} is not a collection; put --rates before a file of rates")

    from archiver.collection.layout import Collection
    from archiver.refresh.history import load_history
    from archiver.refresh.rates import estimate_rates

    history = load_history(Collection.open(collection))
    if not history.urls:
        raise ArchiverError(f"{collection} holds no pages to revisit")
    return Rates(history.urls, estimate_rates(history.observations))


def _recorded(path: Path, start: str | None) -> tuple["Trace", "Rates"]:
    from archiver.analysis.refresh.files import Rates, day_of, read_trace

    try:
        first_day = day_of(start) if start else -math.inf
    except ValueError as error:
        raise ArchiverError(f"--start {start!r} {error}") from error
    trace = read_trace(path, first_day)
    return trace, Rates([], trace.true_rates())


def _poisson(path: Path | None, pages: int, days: float, seed: int) -> tuple["Trace", "Rates"]:
    from archiver.analysis.refresh.files import Rates, numbered, read_rates, site_of
    from archiver.refresh.trace import measured_rates, poisson_trace

    truth = read_rates(path) if path else Rates([], measured_rates(pages))
    hosts = numbered(map(site_of, truth.urls)) if path else None
    return poisson_trace(truth.rates, days, seed, hosts), truth
