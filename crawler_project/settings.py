"""Dowser's defaults. Change one for a run with `-s NAME=VALUE`; docs/settings.md has them all."""

from importlib.util import find_spec as _find_spec

import scrapy.utils.url as _url
from w3lib.url import canonicalize_url as _canonicalize_url

from crawler_project.version import __version__

# Without this, `import scrapy_splash` fails. Scrapy loads the settings before any spider.
vars(_url).setdefault("canonicalize_url", _canonicalize_url)

BOT_NAME = "dowser"
SPIDER_MODULES = ["crawler_project.spiders"]
SPIDER_FILE = ""
COMMANDS_MODULE = "crawler_project.commands"

# What to crawl, where no argument says
SEEDS: list[str] = []
OUTPUT_DIR = "output"
KEEP_VERSIONS = 0  # of each page; 0 is all

# Politeness
USER_AGENT = f"Mozilla/5.0 (compatible; Dowser/{__version__})"
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
ROBOTSTXT_OBEY = True
ROBOTS_META_OBEY = True
DOWNLOAD_DELAY = 1.0
ADAPTIVE_DELAY = False
DOWNLOAD_DELAY_JITTER = 0  # a random delay could be shorter than the one promised
CONCURRENT_REQUESTS = 64
CONCURRENT_REQUESTS_PER_DOMAIN = 2
DOWNLOAD_IDLE_TIMEOUT = 5.0
RETRY_TIMES = 2
RETRY_HTTP_CODES = [408, 429, *range(500, 600)]
RETRY_BACKOFF = 0.5

# Limits
DOWNLOAD_TIMEOUT = 600
DOWNLOAD_MAXSIZE = 64 << 20
MAX_ASSETS = 50_000
URLLENGTH_LIMIT = 4096
URL_MAX_SEGMENTS = 40
REDIRECT_MAX_TIMES = 20
PAGE_MAX_LINKS = 50_000
PAGE_MAX_NESTING = 5_000
PAGE_MAX_TAGS = 600_000
ROBOTSTXT_MAXSIZE = 1 << 20
CRAWL_DELAY_MAX = 300.0
RETRY_AFTER_MAX = 600.0
PATTERN_TIMEOUT = 2.0
TRAP_PATIENCE = 100
TRACKING_PARAMETERS = [
    *("utm_*", "gclid", "gclsrc", "dclid", "gbraid", "wbraid", "gad_source", "_ga", "_gl"),
    *("fbclid", "igshid", "msclkid", "twclid", "ttclid", "yclid", "mc_cid", "mc_eid", "mkt_tok"),
    *("_hsenc", "_hsmi", "srsltid", "spm", "spm_id_from", "vd_source"),
]

# Safety
DOWNLOAD_VERIFY_CERTIFICATES = True
ALLOW_PRIVATE_ADDRESSES = False
ALLOW_ACTION_LINKS = False
HOST_RESOLVER = "crawler_project.download.addresses.Resolver"
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# Orders
ORDERS: dict[str, str] = {}
IMPORTANCE_BACKLINK_WEIGHT = 1.0
IMPORTANCE_LOCATION_WEIGHT = 1.0
IMPORTANCE_LOCATION_RULES = {
    r"^https?://[^/]*\.com(?::\d+)?/": 1.0,
    r"^https?://[^/]*\.cc(?::\d+)?/": -1.0,
    r"(?<![a-z])home(?:page)?(?![a-z])": 1.0,
    r"(?<![a-z])(?:site)?maps?(?![a-z])": -1.0,
    r"^https?://[^/]*/[^/?]{0,12}/?$": 0.5,
}
IMPORTANCE_SLASH_PENALTY = 0.25
BACKLINKS_PER_HOST = 3
EMBEDDINGS_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# JavaScript
SPLASH_URL = "http://127.0.0.1:8050"
BROWSER_PATH = ""
BROWSER_SANDBOX = True
RENDER_WAIT = 0.5
RENDER_TIMEOUT = 30.0
RENDER_MAX_STEPS = 100

# Several machines
STORE_COPY = True

# What a person sees
LOG_LEVEL = "WARNING"
LOG_QUIET = False
LOG_VERSIONS: list[str] = []
LOG_FORMATTER = "crawler_project.logs.QuietLogFormatter"
PROGRESS_INTERVAL = 10.0
FEED_EXPORT_ENCODING = "utf-8"

# The parts. The add-on keeps these in place beside any that a user adds.
ADDONS = {"crawler_project.addon.Dowser": 0}
SCHEDULER = "crawler_project.scheduler.FrontierScheduler"
DOWNLOADER = "crawler_project.download.downloader.PacedDownloader"
DOWNLOADER_MIDDLEWARES = {
    "crawler_project.middlewares.answers.AnswerMiddleware": 40,
    "crawler_project.middlewares.second_look.SecondLookMiddleware": 60,
    "crawler_project.middlewares.robots.RobotsMiddleware": 100,
    "crawler_project.middlewares.twins.TwinMiddleware": 110,
    "crawler_project.middlewares.rendering.RenderMiddleware": 120,
    "crawler_project.middlewares.timeouts.TimeoutMiddleware": 350,
    "crawler_project.middlewares.credentials.CredentialsMiddleware": 410,
    "crawler_project.middlewares.retries.RetryMiddleware": 550,
    "crawler_project.middlewares.side_requests.SideRequestMiddleware": 600,
    "crawler_project.middlewares.cookies.CookiesMiddleware": 700,
    "crawler_project.middlewares.addresses.AddressMiddleware": 760,
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "scrapy.downloadermiddlewares.httpauth.HttpAuthMiddleware": None,
    "scrapy.downloadermiddlewares.downloadtimeout.DownloadTimeoutMiddleware": None,
    "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": None,
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
    "scrapy.downloadermiddlewares.stats.DownloaderStats": None,
}
SPIDER_MIDDLEWARES = {
    "crawler_project.middlewares.pages.PageMiddleware": 10,
    "scrapy.spidermiddlewares.start.StartSpiderMiddleware": None,
    "scrapy.spidermiddlewares.referer.RefererMiddleware": None,
    "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,
    "scrapy.spidermiddlewares.depth.DepthMiddleware": None,
    "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware": None,
}
ITEM_PIPELINES = {
    "crawler_project.pipelines.PageFilePipeline": 2000,
    "crawler_project.pipelines.JsonLinesPipeline": 2010,
}
DOWNLOAD_HANDLERS = {
    "http": "crawler_project.download.handler.HttpHandler",
    "https": "crawler_project.download.handler.HttpHandler",
    "data": None,
    "file": None,
    "ftp": None,
    "s3": None,
}
EXTENSIONS = {
    "crawler_project.extensions.Reporter": 0,
    "crawler_project.feeds.Feeds": 0,
    "scrapy.extensions.feedexport.FeedExporter": None,
    "scrapy.extensions.telnet.TelnetConsole": None,
    "scrapy.extensions.remote_control.RemoteControl": None,
    "scrapy.extensions.logstats.LogStats": None,
}
FEED_STORAGES = dict.fromkeys(["", "file"], "crawler_project.feeds.FileStorage")
FEED_EXPORTERS = {"csv": "crawler_project.items.SafeCsvExporter"}
CONCURRENT_ITEMS = 1  # a page's item goes last, after what else its callback yields
WARN_ON_GENERATOR_RETURN_VALUE = False
ASYNCIO_EVENT_LOOP = "uvloop.Loop" if _find_spec("uvloop") else None
