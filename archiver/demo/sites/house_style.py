"""The addresses and the page layout that the sites share."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from archiver.demo.site import Reply, text

MUNICIPALITY = "www.gemeente-verzinseldam.nl"
NEWSPAPER = "www.verzinseldamse-courant.nl"
MUSEUM = "www.museum-verzinseldam.nl"
CLUB = "www.ijsclub-verzinseldam.nl"
LIBRARY = "www.bibliotheek-verzinseldam.nl"
CDN = "cdn.verzonnen-wolk.nl"
BAKERY = "www.bakkerij-verzinseldam.nl"
CHOIR = "www.koor-verzinseldam.nl"
FERRY = "www.pontje-verzinseldam.nl"
FARM = "verzonnen-prijzen.nl"


@dataclass(frozen=True)
class Style:
    name: str
    menu: Mapping[str, str]
    css: str  # added to the shared style sheet

    def files(self) -> dict[str, Reply]:
        return {"/stijl.css": text(f'@import url("http://{CDN}/basis.css");\n{self.css}\n', "text/css")}

    def page(self, title: str, lead: str, content: str) -> Reply:
        menu = "".join(f'<a href="{path}">{label}</a>' for label, path in self.menu.items())
        return text(
            f"""<!doctype html>
<html lang="nl">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} | {self.name}</title>
<link rel="stylesheet" href="/stijl.css">
<link rel="icon" href="http://{CDN}/tegel.svg">
<header><a class="naam" href="/">{self.name}</a><nav>{menu}</nav></header>
<section class="kop"><div><h1>{title}</h1><p>{lead}</p></div></section>
<main>{content}</main>
<footer>Verzinseldam bestaat niet. Deze site hoort bij de demonstratie van archiver.</footer>
</html>
""",
            "text/html",
        )

    def not_found(self, _target: str) -> Reply:
        page = self.page(
            "Niet gevonden", "Deze pagina is er niet meer.", '<a href="/">Naar de voorpagina</a>'
        )
        return replace(page, status=404)


def cards(*entries: tuple[str, str, str, str]) -> str:
    """Each entry is an image tag, a link, its text and a summary."""
    articles = (
        f'<article>{image}<h2><a href="{link}">{title}</a></h2><p>{summary}</p></article>'
        for image, link, title, summary in entries
    )
    return f'<div class="kaarten">{"".join(articles)}</div>'


def picture(name: str, description: str) -> str:
    return f'<img src="http://{CDN}/{name}.svg" alt="{description}">'


def table(*rows: tuple[str, str]) -> str:
    return f"<table>{''.join(f'<tr><th>{name}<td>{value}' for name, value in rows)}</table>"


CANAL = picture("gracht", "Gevels aan de gracht")
POLDER = picture("polder", "Een molen tussen de bollenvelden")
ICE = picture("ijs", "De bevroren vaart")
TILES = picture("tegels", "Blauwe tegels")
