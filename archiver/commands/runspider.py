"""`scrapy runspider`: `scrapy crawl`, for the spider in a file."""

from pathlib import Path

from scrapy import Spider
from scrapy.commands import runspider
from scrapy.utils.spider import iter_spider_classes

from archiver.commands import crawl
from archiver.runtime.engine.commands import refuse


class Command(crawl.Command):
    default_settings = runspider.Command.default_settings
    requires_project = False

    def syntax(self) -> str:
        return "[options] <spider_file>"

    def short_desc(self) -> str:
        return "Run the spider in a Python file, or continue its unfinished crawl"

    def find_spider(self, name: str) -> type[Spider] | str:
        if not Path(name).is_file():
            refuse(f"there is no file {name}")
        try:
            spiders = list(iter_spider_classes(runspider._import_file(name)))
        except (ImportError, ValueError) as error:
            refuse(f"cannot load {name}: {error}")
        if not spiders:
            refuse(f"{name} has no spider with a name")
        return spiders[-1]
