"""`scrapy fetch`, through the frontier."""

from scrapy.commands import fetch

from archiver.runtime.engine.commands import Tryout


class Command(Tryout, fetch.Command):
    pass
