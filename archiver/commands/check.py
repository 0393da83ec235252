"""`scrapy check`, through the frontier."""

from scrapy.commands import check

from archiver.runtime.engine.commands import Probe


class Command(Probe, check.Command):
    pass
