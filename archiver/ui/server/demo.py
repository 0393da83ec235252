"""The app on the demo's imaginary web, which is all that its crawls can reach."""

import json
import os
from collections.abc import Callable
from pathlib import Path

from django.db import transaction

from archiver.collection.layout import Collection
from archiver.demo.server import serving
from archiver.demo.sites import all_sites
from archiver.demo.tour import SEEDS, SETTINGS
from archiver.errors import ArchiverError
from archiver.files import write_atomically
from archiver.seeds import Seed, read_seeds
from archiver.ui.server.address import Address
from archiver.ui.server.folder import DATABASE, opened
from archiver.ui.server.serve import run

TOWN = "Verzinseldam"
NAMES = {
    "gemeente-verzinseldam.nl": "Gemeente Verzinseldam",
    "www.verzinseldamse-courant.nl": "Verzinseldamse Courant",
    "www.museum-verzinseldam.nl": "Museum Verzinseldam",
    "www.ijsclub-verzinseldam.nl": "IJsclub Verzinseldam",
    "www.bibliotheek-verzinseldam.nl": "Bibliotheek Verzinseldam",
}
HARVESTED = 3  # the other sites are left for the visitor


def serve_demo(folder: Path, port: int, say: Callable[[str], None]) -> None:
    folder = folder.resolve()
    web_port = folder / "var" / "demo.port"  # kept, since a crawl goes on at the port where it began
    if (folder / DATABASE).exists() and not web_port.exists():
        raise ArchiverError(f"{folder} is a real archive: give the demo another folder with --collection")
    with opened(folder), serving(all_sites(), int(web_port.read_text()) if web_port.exists() else 0) as web:
        write_atomically(web_port, str(web).encode())
        os.environ["ARCHIVER_SETTINGS"] = json.dumps(SETTINGS | {"ARCHIVER_CONNECT_TO": f"*=127.0.0.1:{web}"})
        os.environ.pop("SCRAPYD_URL", None)  # another machine could not reach this web
        say(f"Serving the web of {TOWN}, a town that does not exist. Its archive is kept in {folder}.")
        run(folder, Address(port=port), say, lambda: _furnish(folder))


def _furnish(folder: Path) -> None:
    from archiver.ui.accounts.models import User
    from archiver.ui.base.models import Installation
    from archiver.ui.harvests.models import Harvest
    from archiver.ui.launch.starting import harvest_sites
    from archiver.ui.sites.changes import add_sites
    from archiver.ui.sites.models import KnownCollection, Site
    from archiver.ui.sites.reading import values_of

    with transaction.atomic():
        if not Installation.get().name:
            Installation.objects.update(name=f"Webarchief {TOWN}", contact=SETTINGS["ARCHIVER_CONTACT"])
            Collection.create(folder / TOWN)
            town = KnownCollection.objects.get_or_create(path=TOWN, defaults={"name": TOWN})[0]
            seeds = (seed for seed in read_seeds(SEEDS) if isinstance(seed, Seed))
            sites = [Site(collection=town, **values_of(seed, {})) for seed in seeds]
            for site in sites:
                site.name = NAMES[site.url.split("/")[2]]
            add_sites(town, sites, None)
    if not Harvest.objects.exists() and Site.objects.harvestable().exists():
        first = Site.objects.harvestable().order_by("pk")[:HARVESTED]
        harvest_sites(first, User.objects.earliest("pk"))
