"""`scrapy parse`, through the frontier."""

from scrapy.commands import parse

from archiver.runtime.engine.commands import Tryout


class Command(Tryout, parse.Command):
    pass
