"""For a script that starts a crawl itself, and so passes none of our commands."""

from contextlib import suppress

from scrapy.settings import BaseSettings

from archiver.errors import ArchiverError
from archiver.runtime.setup.settings_check import convert_units


class Units:
    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        with suppress(ArchiverError):  # the crawl names a bad value when it starts
            convert_units(settings)
