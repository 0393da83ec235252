"""Scrapy settings. docs/reference/settings.md explains those that an operator may want to change."""

BOT_NAME = "archiver"
SPIDER_MODULES = ["archiver.spiders"]
COMMANDS_MODULE = "archiver.commands"
ADDONS = {"archiver.extensions.Units": 0}

# Politeness
ARCHIVER_CONTACT = None
DOWNLOAD_DELAY = 2
ARCHIVER_DELAY_FACTOR = 5
ARCHIVER_IP_DELAY = 0.1
ARCHIVER_RETRY_DELAY = 30
ARCHIVER_OUTAGE_LIMIT = "6h"
ROBOTSTXT_OBEY = True
ARCHIVER_OBEY_NOFOLLOW = False

# Fetching
CONCURRENT_REQUESTS = 100
DOWNLOAD_MAXSIZE = 4_000_000_000
DOWNLOAD_TIMEOUT = 3600
ARCHIVER_IDLE_TIMEOUT = 60
ARCHIVER_CONNECT_TIMEOUT = 20
ARCHIVER_ALLOW_NETWORKS = None
ARCHIVER_CONNECT_TO = None
ARCHIVER_PROXY = None
ARCHIVER_GUESS_URLS = True
USER_AGENT = None
DEFAULT_REQUEST_HEADERS = {"Accept-Encoding": "gzip, deflate, br"}

# Rendering
ARCHIVER_CHROMIUM = None
ARCHIVER_BROWSERS = 2
ARCHIVER_RENDER_TIMEOUT = 30
ARCHIVER_RENDER_MEMORY = "1 GB"
ARCHIVER_RENDER_REQUESTS = 1000

# Limits
ARCHIVER_DOMAIN_MAX_PAGES = None
ARCHIVER_DOMAIN_MAX_BYTES = None
ARCHIVER_TRAP_PATIENCE = 100
ARCHIVER_NOT_TRAPS = None

# Order
ARCHIVER_BUDGETS = False
ARCHIVER_LOCATION_SCORES = None
ARCHIVER_EXAMPLE_WAIT = "2m"

# Storage
ARCHIVER_MIN_FREE_BYTES = "1 GB"
ARCHIVER_WARC_SIZE = "1 GB"
ARCHIVER_OPERATOR = None
ARCHIVER_DEDUP = True
ARCHIVER_CONDITIONAL = True
ARCHIVER_BASELINE = None

# Workers
ARCHIVER_PROCESSES = 1
ARCHIVER_LEASE_SECONDS = 60
REDIS_URL = None
MAX_IDLE_TIME_BEFORE_CLOSE = 0
ARCHIVER_METRICS = None

LOG_LEVEL = "WARNING"

# How a page travels. Scrapy's own middlewares follow, retry or decode responses before they can be
# archived, so none of them is on.
SCHEDULER = "archiver.scheduler.Scheduler"
DOWNLOADER = "archiver.runtime.engine.downloader.Downloader"
DOWNLOAD_HANDLERS_BASE: dict[str, str] = {}
DOWNLOAD_HANDLERS = dict.fromkeys(("http", "https"), "archiver.handlers.WireHandler")
DOWNLOADER_MIDDLEWARES_BASE = {
    "archiver.middlewares.robots.RobotsMiddleware": 100,
    "archiver.middlewares.conditional.ConditionalMiddleware": 800,
    "archiver.middlewares.politeness.PolitenessMiddleware": 900,
    "archiver.middlewares.logins.LoginsMiddleware": 940,
    "archiver.middlewares.secrets.SecretsMiddleware": 945,
    "archiver.middlewares.cookies.CookiesMiddleware": 950,
}
SPIDER_MIDDLEWARES_BASE = {
    "archiver.middlewares.lost_captures.LostCapturesMiddleware": 0,
    "archiver.middlewares.rendering.RequestRendersMiddleware": 25,
    "archiver.middlewares.statuses.StatusesMiddleware": 50,
    "archiver.middlewares.mode.ModeMiddleware": 50,
    "archiver.middlewares.priority.PriorityMiddleware": 100,
    "archiver.middlewares.traps.TrapsMiddleware": 200,
    "archiver.middlewares.logins.ActionsMiddleware": 250,
    "archiver.middlewares.rendering.ChooseRendersMiddleware": 250,
    "archiver.middlewares.scope.ScopeMiddleware": 300,
    "archiver.middlewares.mode.SelectLeadsMiddleware": 400,
    "archiver.middlewares.capture.CaptureMiddleware": 900,
    "archiver.middlewares.mode.PaceMiddleware": 950,
}
ITEM_PIPELINES_BASE = {
    "archiver.pipelines.warc.WarcPipeline": 1001,
    "archiver.pipelines.links.LinksPipeline": 1002,
    "archiver.pipelines.commit.CommitPipeline": 1003,
    "archiver.extensions.ItemCount": 9999,
}
EXTENSIONS_BASE = {
    "archiver.extensions.CoreStats": 0,
    "archiver.extensions.CloseSpider": 0,
    "scrapy.extensions.logcount.LogCount": 0,
    "scrapy.extensions.spiderstate.SpiderState": 0,
    "archiver.extensions.FeedExporter": 0,
}
LOG_FORMATTER = "archiver.runtime.engine.controls.QuietLogFormatter"
ASYNCIO_EVENT_LOOP = "uvloop.Loop"
CONCURRENT_ITEMS = 1  # a response is one item, and each slot costs a task
SCRAPER_SLOT_MAX_ACTIVE_SIZE = 256 << 20  # at Scrapy's 5 MB, no fetch starts while one large page is read
WARN_ON_GENERATOR_RETURN_VALUE = False
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
