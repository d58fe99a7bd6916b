"""Runs the app on waitress, and keeps its index up with the crawl."""

import logging
import socket
from ipaddress import ip_address

import waitress

from crawler_project.errors import DowserError
from crawler_project.limits import allow_many_sockets
from crawler_project.search.engine import Engine
from crawler_project.search.following import follow
from crawler_project.web.app import create_app


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise DowserError(
            f"Cannot listen on {host} port {port}: {cause}. Try another --port or --host."
        ) from None


def serve(engine: Engine, listener: socket.socket) -> None:
    follow(engine)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    local_only = ip_address(listener.getsockname()[0]).is_loopback
    app = create_app(engine, local_only=local_only)
    allow_many_sockets()  # browsers leave connections open and idle
    limits = {"connection_limit": 5000, "channel_timeout": 30, "max_request_body_size": 1024}
    waitress.create_server(
        app, sockets=[listener], ident="Dowser", asyncore_use_poll=True, **limits
    ).run()
