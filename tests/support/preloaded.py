"""What a crawl imports, for the process that `forked` copies."""

import importlib
import pkgutil

import archiver.middlewares
import archiver.pipelines
import archiver.spiders

for package in (archiver.middlewares, archiver.pipelines, archiver.spiders):
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
for name in (
    *("archiver.cli", "archiver.commands.crawl", "archiver.extensions", "archiver.scheduler"),
    *("archiver.handlers", "scrapy.cmdline", "scrapy.extensions.closespider", "pyarrow.parquet"),
    *("twisted.internet.asyncioreactor", "uvloop", "jinja2", "support.forked"),
):
    importlib.import_module(name)
archiver.web.urls.domains.domain_of("example.nl")  # reads the public suffix list
