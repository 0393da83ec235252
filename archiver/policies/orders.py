"""Policies by name: "opic", "my_project.orders.NewsFirst", or a sum such as "opic+0.1*location"."""

import importlib
import re
from collections.abc import Mapping

from archiver.errors import ArchiverError, did_you_mean
from archiver.policies.location import Location
from archiver.policies.onepass import BudgetedOnePass, OnePass
from archiver.policies.opic import Opic
from archiver.policies.policy import Policy
from archiver.policies.popularity import MostBacklinks, PageRank
from archiver.policies.traversal import BreadthFirst, DepthFirst
from archiver.policies.weighted import Weighted

ORDERS: dict[str, type[Policy]] = {
    "dfs": DepthFirst,
    "bfs": BreadthFirst,
    "opic": Opic,
    "onepass": OnePass,
    "backlinks": MostBacklinks,
    "pagerank": PageRank,
    "location": Location,
}
_TERM = re.compile(r"\s*(?:(-?(?:\d+\.?\d*|\.\d+)(?:e-?\d+)?)\s*\*\s*)?([A-Za-z_][\w.]*)\s*")


def make_policy(
    order: str, location_scores: Mapping[str, float] | None = None, has_budgets: bool = False
) -> Policy:
    terms: dict[str, float] = {}
    for text in order.split("+"):
        if not (term := _TERM.fullmatch(text)) or term[2] in terms:
            raise ArchiverError(
                f"order={order} is not an order, or a sum of different ones like opic+0.1*location"
            )
        terms[term[2]] = float(term[1] or 1)
    made: dict[str, Policy] = {"location": Location(location_scores)}
    if has_budgets and all(name in ORDERS and name != "pagerank" for name in terms):  # none needs `score`
        made["onepass"] = BudgetedOnePass()
    parts = [(weight, made.get(name) or _load(name)) for name, weight in terms.items()]
    return parts[0][1] if len(parts) == 1 and parts[0][0] == 1 else Weighted(parts)


def _load(name: str) -> Policy:
    if name in ORDERS:
        return ORDERS[name]()
    module, _, attribute = name.rpartition(".")
    if not module:
        raise ArchiverError(f"there is no order {name}{did_you_mean(name, ORDERS)}")
    try:
        policy = getattr(importlib.import_module(module), attribute)()
    except Exception as error:
        raise ArchiverError(f"the order {name} cannot be loaded: {error}") from error
    if not isinstance(policy, Policy):
        raise ArchiverError(f"the order {name} is not a subclass of archiver.policies.policy.Policy")
    return policy
