"""The figures that samples are compared by, their errors, and which method errs least."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from archiver.report.figures import ratio

Values = dict[str, float | None]  # None is undefined

PARTS = ("core", "in", "out", "tendrils", "tubes", "disconnected")
CORE_PARTS = ("entry_points", "exit_points", "bridges", "connectors", "petals")
LEVELS_APART = 5  # deeper levels are counted as one
LEVELS = (*(f"level_{level}" for level in range(1, LEVELS_APART + 1)), "deeper")
DIGITS = 12  # errors that differ only beyond these are a tie


class Measure(NamedTuple):
    """Its error is `scale` times the sum of its figures' absolute differences from the whole graph's."""

    title: str
    figures: Sequence[str]
    scale: float = 1


MEASURES = {
    **{
        name: Measure(title, [name])
        for name, title in {
            "average_degree": "Average degree",
            "in_exponent": "In-degree exponent",
            "out_exponent": "Out-degree exponent",
            "reciprocity": "Reciprocity",
            "in_assortativity": "In-degree assortativity",
            "out_assortativity": "Out-degree assortativity",
            "pagerank_exponent": "PageRank exponent",
            "in_out": "Correlation in/out",
            "in_pagerank": "Correlation in/PageRank",
            "out_pagerank": "Correlation out/PageRank",
        }.items()
    },
    "bowtie": Measure("Bow-tie", PARTS, 1 / 2),
    "extended_bowtie": Measure("Extended bow-tie", CORE_PARTS, 1 / len(CORE_PARTS)),
    "in_levels": Measure("Levels of IN", [f"in_{level}" for level in LEVELS], 1 / 2),
    "out_levels": Measure("Levels of OUT", [f"out_{level}" for level in LEVELS], 1 / 2),
}


def values_of(stats: Mapping[str, Any]) -> Values:
    """The result of `stats.measure` as the paper's tables have it: in shares, which do not grow with size."""
    nodes, pagerank, core = stats["nodes"], stats["pagerank"], stats["bowtie"]["core"]
    values: Values = {
        "average_degree": ratio(stats["arcs"], nodes),
        "reciprocity": stats["reciprocity"]["without_self_loops"]["share"],
        "pagerank_exponent": _exponent(pagerank),
        "pagerank_iterations": pagerank["iterations"],
        "pagerank_residual": pagerank["residual"],
        **stats["correlations"],
        **{part: ratio(stats["bowtie"][part], nodes) for part in PARTS},
        **{part: ratio(stats["extended_bowtie"][part], core) for part in CORE_PARTS},
    }
    for side in ("in", "out"):
        levels = stats["levels"][side]
        values[f"{side}_exponent"] = _exponent(stats["degrees"][side])
        values[f"{side}_assortativity"] = stats["assortativity"][side]
        values[f"{side}_depth"] = len(levels)
        counts = [*(levels[:LEVELS_APART] + [0] * LEVELS_APART)[:LEVELS_APART], sum(levels[LEVELS_APART:])]
        for level, count in zip(LEVELS, counts, strict=True):
            values[f"{side}_{level}"] = ratio(count, stats["bowtie"][side])
    return values


def errors_of(sample: Values, whole: Values) -> Values:
    errors: Values = {}
    for name, measure in MEASURES.items():
        pairs = [(sample[figure], whole[figure]) for figure in measure.figures]
        gaps = [abs(found - true) for found, true in pairs if found is not None and true is not None]
        errors[name] = measure.scale * sum(gaps) if len(gaps) == len(pairs) else None
    return errors


def judge(samples: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """For each measure, the methods' mean errors on these samples and the best; then the best of all."""
    methods = list(dict.fromkeys(sample["method"] for sample in samples))
    measures, ranks = {}, []
    for name in MEASURES:
        errors = {
            method: mean(sample["errors"][name] for sample in samples if sample["method"] == method)
            for method in methods
        }
        measures[name] = {"errors": errors, "least_biased": _least(errors)}
        if measures[name]["least_biased"]:
            ranks.append(_ranks(errors))
    mean_ranks = {method: mean(rank[method] for rank in ranks) for method in methods}
    return {"measures": measures, "mean_ranks": mean_ranks, "least_biased": _least(mean_ranks)}


def mean(values: Iterable[float | None]) -> float | None:
    """Undefined if any is: leaving out the samples that lost a measure would flatter their method."""
    listed = list(values)
    known = [value for value in listed if value is not None]
    return fmean(known) if known and len(known) == len(listed) else None


def _least(errors: Values) -> list[str]:
    known = {method: round(error, DIGITS) for method, error in errors.items() if error is not None}
    return [method for method, error in known.items() if error == min(known.values())]


def _ranks(errors: Values) -> dict[str, float]:
    """1 is best, undefined comes last, and equals share the mean of their places."""
    keys = {name: float("inf") if error is None else round(error, DIGITS) for name, error in errors.items()}
    places = sorted(keys.values())
    return {name: places.index(key) + (places.count(key) + 1) / 2 for name, key in keys.items()}


def _exponent(distribution: Mapping[str, Any]) -> float | None:
    return float(distribution["tail"]["exponent"]) if distribution["tail"] else None
