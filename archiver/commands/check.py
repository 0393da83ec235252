"""`scrapy check`, through the frontier."""

from scrapy.commands import check

from archiver.runtime.engine.commands import Tryout


class Command(Tryout, check.Command):
    pass
