"""How often a Dutch seed list is Text right, by its encoding and by how many rows have an accent.

python benchmarks/list_encodings.py [LISTS]
"""

import io
import random
import sys
from collections.abc import Iterator

from archiver.inputs.text import Text

ENCODINGS = ("utf-8", "utf-16-le", "cp1252", "mac_roman", "cp850")
PLAIN = (
    "gemeente museum stichting vereniging archief omroep krant dorp haven polder school theater koor "
    "bibliotheek waterschap festival molen kerk markt buurt utrecht zeeland drenthe almere texel"
)
ACCENTED = (
    "café privé comité coöperatie België Fryslân Súdwest Curaçao Oekraïne ideeën reünie ruïne financiën "
    "patiënten poëzie enquête carrière crèche één vóór Italië geïllustreerd coördinatie musée Liège hôtel "
    "Düsseldorf maïs scène José André Israël Caraïben knieën variété Eén Één Özdemir señor à"
)
# What a word processor makes of plain punctuation. DOS has few of these.
TYPESET = "’s-Hertogenbosch foto’s ‘t – € … “nieuw” ‘oud’ pagina’s © 20° m² Merk® Merk™ 5€ café… ½ auto´s"


def make_list(rng: random.Random, encoding: str, accents: int) -> str:
    signs = [word for word in TYPESET.split() if b"?" not in word.encode(encoding, "replace")]
    rows = [[rng.choice(PLAIN.split()) for _ in range(5)] for _ in range(accents + rng.choice([2, 30, 300]))]
    for row in rng.sample(rows, accents):
        if rng.random() < 0.25:
            row[rng.randrange(2, 5)] = rng.choice(signs)
        else:
            row[rng.randrange(5)] = rng.choice(ACCENTED.split())
    mark = rng.choice(",;\t")
    lines = (
        f"https://www.{host.lower()}.nl/{path.lower()}{mark}{' '.join(name)}" for host, path, *name in rows
    )
    return "\r\n".join([f"url{mark}naam", *lines, ""])


def lists(encoding: str, accents: tuple[int, int], count: int, seed: int = 0) -> Iterator[str]:
    rng = random.Random(f"{encoding} {accents} {seed}")
    return (make_list(rng, encoding, rng.randint(*accents)) for _ in range(count))


def is_read_right(text: str, encoding: str) -> bool:
    file = io.BufferedReader(io.BytesIO(text.encode(encoding)))
    return "".join(Text(file)) == text.replace("\r\n", "\n")


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 300
    for encoding in ENCODINGS:
        for accents in (1, 3), (4, 10), (11, 60):
            right = sum(is_read_right(text, encoding) for text in lists(encoding, accents, count))
            print(f"{encoding:10} {accents[0]:2} to {accents[1]:2} rows: {right} of {count}")
