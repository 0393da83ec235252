"""`scrapy check`, through the frontier."""

from scrapy.commands import check

from archiver.command_base import Probe


class Command(Probe, check.Command):
    pass
