"""What a forked command finds imported."""

import gc
import os
import pkgutil
from importlib import import_module

os.environ["OPENBLAS_NUM_THREADS"] = "1"

MODULES = """
    scrapy.cmdline scrapy.core.engine scrapy.core.downloader.middleware scrapy.http.cookies
    scrapy.resolver scrapy.statscollectors scrapy.extensions.closespider scrapy.extensions.corestats
    scrapy.extensions.feedexport scrapy.extensions.memusage scrapy.extensions.throttle
    uvloop psycopg tldextract chardet numpy.ma opencc
    crawler_project.settings crawler_project.addon crawler_project.extensions crawler_project.feeds
    crawler_project.pipelines crawler_project.scheduler crawler_project.run.worker
    crawler_project.download.downloader crawler_project.download.handler
    crawler_project.search.engine crawler_project.search.indexer crawler_project.web.app
    crawler_project.page.comparing tests.support.forked
""".split()
PACKAGES = """
    scrapy.commands scrapy.downloadermiddlewares scrapy.spidermiddlewares
    crawler_project.commands crawler_project.guards crawler_project.middlewares
    crawler_project.reports crawler_project.spiders crawler_project.store.postgres
    crawler_project.terminal crawler_project.topic
""".split()

for name in MODULES:
    import_module(name)
for name in PACKAGES:
    for found in pkgutil.iter_modules(import_module(name).__path__):
        import_module(f"{name}.{found.name}")
gc.freeze()
