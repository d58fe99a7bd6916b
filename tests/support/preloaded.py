"""What a forked command finds imported."""

import os
from importlib import import_module

os.environ["OPENBLAS_NUM_THREADS"] = "1"

for name in (
    *("scrapy.cmdline", "scrapy.extensions.feedexport", "scrapy.commands.shell", "uvloop"),
    *("crawler_project.spiders.base", "crawler_project.download.handler", "psycopg", "tldextract"),
    *("crawler_project.search.engine", "tests.support.forked"),
):
    import_module(name)
