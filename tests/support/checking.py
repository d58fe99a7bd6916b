"""Runs `check` as a user would."""

import json

from tests.support.product import finish, start


def check(*words, status, **options):
    quick = "--delay", 0, "-s", "RETRY_BACKOFF=0.02", "--render", "off"
    return finish(start("check", *quick, *words, **options), status)


def findings(*words, status=1, **options):
    """By address."""
    lines = check(*words, "--json", status=status, **options).splitlines()
    found = [json.loads(line) for line in lines if line.startswith("{")]
    assert len({each["url"] for each in found}) == len(found)
    return {each["url"]: each for each in found}


def verdicts(found, site):
    return {
        url.removeprefix(site.origin): f"{each['verdict']} {each['reason']}"
        for url, each in found.items()
    }
