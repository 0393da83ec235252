"""`scrapy parse`, through the frontier."""

from scrapy.commands import parse

from archiver.command_base import Probe


class Command(Probe, parse.Command):
    pass
