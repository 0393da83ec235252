"""`scrapy fetch`, through the frontier."""

from scrapy.commands import fetch

from archiver.runtime.engine.commands import Probe


class Command(Probe, fetch.Command):
    pass
