"""`scrapy view`, through the frontier."""

from scrapy.commands import view

from archiver.runtime.engine.commands import Tryout


class Command(Tryout, view.Command):
    pass
