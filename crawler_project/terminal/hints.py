"""Words what lifts a refusal: as the user types, and by the smallest step."""

import re

from crawler_project.reasons import Reason, describe
from crawler_project.reports.status import Status
from crawler_project.urls.scope import narrowest_scope

USES_FLAGS = "DOWSER_USES_FLAGS"  # a setting: the command has no -a

_ARGUMENT = re.compile(r"(?<![\w-])-a (\w+)=")


def remedy_for(reason: str, status: Status) -> str:
    if reason == Reason.DEPTH and status["max_depth"] is not None:
        return f"-a max_depth={status['max_depth'] + 1}"
    if reason != Reason.SCOPE:
        return describe(reason)[1]
    scope, seed = status["crawl"].get("scope"), status["crawl"].get("seed", "")
    if scope == "prefix":
        return "-a scope=host"
    others = (
        name for name, host in status["hosts"].items() if host["refused"] and not host["saved"]
    )
    needed = {narrowest_scope([seed], f"http://{name}/") for name in others if "://" in seed}
    return "-a scope=domain" if "domain" in needed else "-a scope=any"


def as_flags(text: str) -> str:
    return _ARGUMENT.sub(lambda found: f"--{found[1].replace('_', '-')} ", text)
