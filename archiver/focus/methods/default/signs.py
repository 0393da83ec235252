"""The signs that a queued URL is relevant, and what each is worth before the crawl has taught anything."""

import numpy as np

from archiver.focus.methods.default.features import Array
from archiver.focus.methods.default.model import TopicModel
from archiver.focus.methods.default.pool import LinkPool

# Log odds. docs/research/focus-methods.md#harvest-rates says how they were fitted.
WEIGHTS = {
    "constant": -3.8,
    "relevant parents": 1.28,
    "irrelevant parents": -0.54,
    "examples among the parents": -0.9,
    "many parents": -0.74,
    "on most pages": -2.17,
    "parents with few links": 1.36,
    "parents' other links, on average": 1.3,
    "parents' other links, in all": 1.86,
    "the links beside it": 1.64,
    "context": 1.0,
    "name in relevant texts": 0.51,
    "name's best term in the topic": 1.82,
    "name like those of relevant pages": 1.75,
    "name's best term in those names": 3.68,
    "rare name": 0.98,
    "keyword in the name": 2.0,
    "host and folder": 2.0,
    "anchor's shape": 2.74,
    "anchor's last shape": 3.39,
    "anchor's ending": 2.43,
    "anchor's short ending": 1.1,
}


def signs(model: TopicModel, pool: LinkPool, is_keyword: Array, slots: Array) -> Array:
    """A row for each of WEIGHTS, a column for each slot."""
    parents, relevant, examples, shared, contexts, siblings, neighbours = pool.sums[:, slots]
    names = pool.names[slots].T.astype(np.intp)
    size, scale = np.maximum((names > 0).sum(0), 1), 10 / model.typical[1] ** 0.5
    rarity = model.rarity(names) * (names > 0) / model.rarity(np.zeros(1, int))
    by_name, mean = pool.by_name[names], 1 / (parents + 0.5)
    host, folder, shape, last_shape, ending, short_ending = pool.by_mark[pool.marks[slots].T]
    found = {
        "constant": np.ones(len(slots)),
        "relevant parents": np.log(relevant + 0.1),
        "irrelevant parents": np.log1p(np.maximum(parents - relevant, 0)),
        "examples among the parents": np.log1p(examples),
        "many parents": np.log1p(parents) ** 2 / 4,
        "on most pages": parents / (model.rows + 10),
        "parents with few links": shared * mean,
        "parents' other links, on average": siblings * mean,
        "parents' other links, in all": np.arcsinh(siblings),
        "the links beside it": neighbours * mean,
        "context": contexts * mean,
        "name in relevant texts": model.affinity[names].sum(0) / size,
        "name's best term in the topic": np.log1p(model.topic[names].max(0) * scale),
        "name like those of relevant pages": by_name.sum(0) / size**0.5,
        "name's best term in those names": by_name.max(0),
        "rare name": rarity.sum(0) / size,
        "keyword in the name": is_keyword[names].any(0),
        "host and folder": host + folder,
        "anchor's shape": shape,
        "anchor's last shape": last_shape,
        "anchor's ending": ending,
        "anchor's short ending": short_ending,
    }
    return np.array([found[name] for name in WEIGHTS])
