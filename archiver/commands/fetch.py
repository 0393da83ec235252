"""`scrapy fetch`, through the frontier."""

from scrapy.commands import fetch

from archiver.command_base import Probe


class Command(Probe, fetch.Command):
    pass
