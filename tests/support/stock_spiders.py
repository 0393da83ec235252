"""Spiders written from Scrapy's manual, with no thought of this project."""

import json
from pathlib import Path

import scrapy
from scrapy import FormRequest, Request, signals
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule, SitemapSpider, XMLFeedSpider

SECRETS = {"Authorization": "Bearer t", "Cookie": "own=1", "X-Ask": "1", "Content-Type": "text/plain"}


class Mapped(SitemapSpider):
    name = "mapped"
    sitemap_urls = ["http://a.nl/robots.txt"]
    custom_settings = {"DOWNLOAD_MAXSIZE": "1 GB", "DOWNLOAD_TIMEOUT": "1h", "DEPTH_LIMIT": "1,000"}

    def parse(self, response):
        yield {"page": response.url, "timeout": self.settings.getfloat("DOWNLOAD_TIMEOUT")}


class Ruled(CrawlSpider):
    name = "ruled"
    start_urls = ["http://a.nl/"]
    allowed_domains = ["a.nl"]
    rules = [Rule(LinkExtractor(), "page", errback="failed", follow=True)]

    def page(self, response):
        yield {"page": response.url, "depth": response.meta["depth"]}

    def failed(self, failure):
        yield {"failed": failure.request.url}


class Fed(XMLFeedSpider):
    name = "fed"
    start_urls = ["http://a.nl/feed"]
    iterator = "xml"

    def parse_node(self, response, node):
        yield {"page": node.xpath("text()").get()}


class Note(scrapy.Item):
    text = scrapy.Field()


class Plain(scrapy.Spider):
    name = "plain"
    http_user = "reader"

    def ask(self, name, url, kind=Request, **more):
        return kind(f"http://{url}", cb_kwargs={"name": name}, errback=self.failed, **more)

    async def start(self):
        self.crawler.signals.connect(self.keep_stats, signals.engine_stopped)
        yield self.ask("cookies", "jar.nl/set", cookies={"a": "1", b"b": 2})
        for status in (301, 302, 303, 307, 308):
            yield self.ask(status, f"a.nl/{status}", method="POST", body="q=1", headers=SECRETS)
        yield self.ask("put", "a.nl/302?put", method="PUT", body="q=2")
        yield self.ask("away", "a.nl/away", method="POST", body="q=1", headers=SECRETS)
        yield self.ask("kept", "a.nl/302?kept", meta={"handle_httpstatus_list": [302]})
        yield self.ask("allowed", "a.nl/missing?allowed", meta={"handle_httpstatus_all": True})
        yield self.ask("proxy", "hidden.nl/", meta={"proxy": "http://127.0.0.1:1"})
        for name in ("missing", "closed", "lost", "loop", "circle", "to-closed", "flaky"):
            yield self.ask(name, f"a.nl/{name}")
        for name in ("twin", "other twin"):
            yield self.ask(name, "a.nl/twins", dont_filter=True)
        for word in ("x", "y"):
            yield self.ask(word, "a.nl/form", FormRequest, formdata={"q": word})
        yield Request("ftp://a.nl/", errback=self.failed, cb_kwargs={"name": "ftp"})
        yield Request("http://a.nl/lambda", lambda r: r.meta["note"], meta={"note": Note(text="kept")})
        yield Request("http://a.nl/faulty", self.faulty)

    def parse(self, response, name):
        yield {"name": name, "status": response.status, "via": response.meta.get("redirect_urls")}
        if name == "cookies":
            yield self.ask("jar", "jar.nl/same")
            yield self.ask("duplicate", "jar.nl/same")
            yield self.ask("other jar", "jar.nl/other", meta={"cookiejar": 1})
            yield self.ask("no jar", "jar.nl/none", meta={"dont_merge_cookies": True})
            yield self.ask("itself", "jar.nl/set", dont_filter=True)

    def failed(self, failure):
        name = failure.request.cb_kwargs["name"]
        yield {"name": name, "error": failure.type.__name__}
        if name == "closed":
            yield failure.request.replace(url="http://a.nl/twins", cb_kwargs={"name": "2"}, dont_filter=True)
            yield Request("http://mirror.nl/", self.faulty)

    def faulty(self, response):
        raise KeyError("a fault in the callback")

    def keep_stats(self):
        Path("stats.json").write_text(json.dumps(self.crawler.stats.get_stats(), default=str))


class ByProxy:
    def process_request(self, request):
        request.meta["proxy"] = "http://127.0.0.1:1"


class Member(scrapy.Spider):
    name = "member"

    async def start(self):
        yield FormRequest("http://a.nl/in", formdata={"user": "kb", "password": "zz-password"})

    def parse(self, response):
        yield from response.follow_all(css="a")
