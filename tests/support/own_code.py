"""Spiders, middlewares and pipelines as a user of the crawler might write them."""

import scrapy
from scrapy.exceptions import DropItem, IgnoreRequest
from scrapy.http import Response

from archiver.items import Capture
from archiver.spiders.seeds_deep import SeedsDeepSpider


class ShopSpider(scrapy.Spider):
    name = "shop"
    allowed_domains = ["shop.nl"]
    start_urls = ["http://shop.nl/"]

    def parse(self, response):
        for link in response.css("a.product"):
            yield response.follow(link, self.product, cb_kwargs={"title": link.css("::text").get()})
        yield scrapy.Request("http://rival.nl/", self.product, cb_kwargs={"title": "rival"})
        yield scrapy.Request(
            "http://shop.nl/search", self.product, "POST", body="q=1", cb_kwargs={"title": "?"}
        )

    async def product(self, response, title):
        yield {"title": title, "url": response.url, "status": response.status, "text": response.text}


class TitlesSpider(SeedsDeepSpider):
    name = "titles"
    label = "none"

    def parse(self, response):
        if response.url.endswith("/faulty"):
            raise KeyError("a fault in the callback")
        yield {"label": self.label, "title": response.css("title::text").get()}
        if response.url.endswith("/"):
            yield scrapy.Request("http://api.com/extra", self.extra, meta={"from": response.url})

    def extra(self, response):
        yield {"label": self.label, "title": f"extra for {response.meta['from']}"}


class PickyDownloads:
    def process_request(self, request):
        if "unwanted-request" in request.url:
            raise IgnoreRequest
        if "breaks-downloader" in request.url:
            raise RuntimeError("a fault in the downloader middleware")

    def process_response(self, request, response):
        if "unwanted-response" in request.url:
            raise IgnoreRequest
        return response


class AnswersFailures:
    def process_exception(self, request, exception):
        if request.url.endswith("response"):
            return Response(request.url, status=599)
        if request.url.endswith("request"):
            return request.replace(dont_filter=True)
        raise IgnoreRequest


class PickyLeads:
    async def process_spider_output(self, response, result):
        async for output in result:
            if isinstance(output, Capture):
                if "breaks-spider-middleware" in response.url:
                    raise RuntimeError("a fault in the spider middleware")
                if "unwanted-output" in response.url:
                    continue
                for lead in output.leads:
                    if "unwanted-lead" in lead.url:
                        lead.reason = "excluded:my-rule"
            yield output


class PickyPipeline:
    def process_item(self, item):
        url = item.entry.url if isinstance(item, Capture) else ""
        if "unwanted-item" in url:
            raise DropItem("not for the archive")
        if "breaks-pipeline" in url:
            raise RuntimeError("a fault in the pipeline")
        return item
