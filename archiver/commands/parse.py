"""`scrapy parse`, through the frontier."""

from scrapy.commands import parse

from archiver.runtime.engine.commands import Probe


class Command(Probe, parse.Command):
    pass
