"""Reads the environment's proxies as curl does, where Scrapy would read them otherwise."""

import os
from urllib.request import getproxies_environment

from crawler_project.errors import UsageError


def complete_proxy_variables() -> None:
    """A proxy with no scheme speaks plain HTTP, and all_proxy stands in for one that is not set."""
    proxies = getproxies_environment()
    for scheme in "http", "https":
        proxy = proxies.get(scheme) or proxies.get("all")
        if not proxy:
            continue
        if "://" not in proxy:
            proxy = f"http://{proxy}"
        if proxy.lower().startswith(("http://", "https://")):
            os.environ[f"{scheme}_proxy"] = proxy
        elif scheme in proxies:
            raise UsageError(
                f"{scheme}_proxy names a {proxy.partition(':')[0]} proxy, and Dowser can use only "
                "an HTTP one. Most proxy programs offer both."
            )
