"""`scrapy view`, through the frontier."""

from scrapy.commands import view

from archiver.runtime.engine.commands import Probe


class Command(Probe, view.Command):
    pass
