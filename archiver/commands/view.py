"""`scrapy view`, through the frontier."""

from scrapy.commands import view

from archiver.command_base import Probe


class Command(Probe, view.Command):
    pass
