"""What a forked command finds imported."""

import gc
import os
import pkgutil
from importlib import import_module

os.environ["OPENBLAS_NUM_THREADS"] = "1"

MODULES = """
    scrapy.cmdline scrapy.extensions.feedexport scrapy.commands.shell scrapy.commands.bench
    scrapy.core.engine scrapy.http.cookies uvloop psycopg tldextract chardet
    crawler_project.settings crawler_project.spiders.base crawler_project.download.handler
    crawler_project.search.engine crawler_project.search.indexer crawler_project.guards.actions
    crawler_project.page.comparing crawler_project.topic.order tests.support.forked
""".split()
PACKAGES = """
    scrapy.downloadermiddlewares scrapy.spidermiddlewares
    crawler_project.commands crawler_project.middlewares crawler_project.reports
""".split()

for name in MODULES:
    import_module(name)
for name in PACKAGES:
    for found in pkgutil.iter_modules(import_module(name).__path__):
        import_module(f"{name}.{found.name}")
gc.freeze()
