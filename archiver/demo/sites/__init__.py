"""The web of Verzinseldam ("Figment Dam"), a town that does not exist. A module for each site."""

from archiver.demo.site import Site
from archiver.demo.sites import cdn, club, farm, high_street, library, municipality, museum, newspaper


def all_sites() -> list[Site]:
    modules = (municipality, newspaper, museum, club, library, cdn, high_street, farm)
    return [site for module in modules for site in module.sites()]
