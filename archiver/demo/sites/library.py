"""A site that a script builds. Its books show only after a consent banner, and some after a "more" button."""

import json

from archiver.demo.site import Reply, Site, asset, text
from archiver.demo.sites.house_style import CDN, LIBRARY, Style

STYLE = Style(
    "Bibliotheek Het Ezelsoor",
    {},
    f""":root {{ --kleur: #5b3a8c; }}
.kop {{ min-height: 14rem; background-image: url(http://{CDN}/tegels.svg); }}
button {{ margin-right: .6rem; padding: .5rem 1rem; font: inherit; }}""",
)
BOOKS = (  # its picture, title and summary
    ("gracht", "Het geheim van de gracht", "Wie zette de brug open, en waarom ging hij nooit meer dicht?"),
    ("polder", "Malen zonder wind", "Een molenaar vertelt over veertig jaar wachten op een briesje."),
    ("ijs", "De winter van 1929", "Het enige jaar waarin de Driemolentocht ooit is uitgereden."),
)
FIRST_SHOWN = 2


def sites() -> list[Site]:
    shell = STYLE.page("Nieuw in de kast", "Lenen is gratis.", '<script src="/bieb.js"></script>')
    replies = {"/": shell, "/bieb.js": asset("bieb.js")}
    listed = []
    for name, title, summary in BOOKS:
        book = {"title": title, "path": f"/boek/{name}", "cover": f"http://{CDN}/{name}.svg"}
        replies |= {book["path"]: shell, f"/api{book['path']}": _json(**book, summary=summary)}
        listed.append(book)
    replies["/api/boeken?pagina=1"] = _json(books=listed[:FIRST_SHOWN], isLast=False)
    replies["/api/boeken?pagina=2"] = _json(books=listed[FIRST_SHOWN:], isLast=True)
    return [Site(LIBRARY, replies | STYLE.files(), STYLE.not_found)]


def _json(**fields: object) -> Reply:
    return text(json.dumps(fields), "application/json")
