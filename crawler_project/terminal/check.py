"""A check's report, in words and for a CI server."""

import re
from collections.abc import Iterator
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from crawler_project.details import sentence
from crawler_project.page.plain_text import terminal_text
from crawler_project.reasons import Reason, describe
from crawler_project.reports.check import LEFT_OVER, Check, Finding
from crawler_project.reports.verdicts import Verdict
from crawler_project.terminal.printing import plural

LEFT_OVERS_SHOWN = 10

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def report(check: Check) -> Iterator[str]:
    """What is broken comes last, where the eye is when the command ends."""
    ordered = sorted(check.findings, key=lambda finding: finding.verdict == Verdict.BROKEN)
    for (verdict, reason), group in groupby(ordered, lambda each: (each.verdict, each.reason)):
        findings = list(group)
        yield f"{verdict.title()}: {_meaning(reason)}, {plural(len(findings), 'link')}"
        shown = findings[:LEFT_OVERS_SHOWN] if reason in LEFT_OVER else findings
        for finding in shown:
            yield f"  {_heading(finding)}"
            yield from (f"      {place}" for place in _places(finding))
        if len(findings) > len(shown):
            yield f"  and {len(findings) - len(shown):,} more, which --json lists"
        yield ""


def _meaning(reason: str) -> str:
    meaning = describe(reason)[0]
    return f"{reason} ({meaning})" if meaning else reason


def _heading(finding: Finding) -> str:
    end = f"  → {finding.ends_at}" if finding.ends_at else ""
    detail = f"  ({sentence(finding.detail)})" if finding.detail else ""
    return " ".join(finding.url.splitlines()) + end + detail


def _places(finding: Finding) -> list[str]:
    places = [f'on {url}  "{anchor}"' if anchor else f"on {url}" for url, anchor in finding.places]
    return places or ["a seed"]


def verdict(check: Check) -> Iterator[str]:
    broken, unverified = check.count(Verdict.BROKEN), check.count(Verdict.UNVERIFIED)
    yield (
        f"{plural(check.fine + broken + unverified, 'link')} on {plural(check.pages, 'page')}: "
        f"{check.fine:,} fine, {broken:,} broken, {unverified:,} unverified."
    )
    if check.outside:
        yield f"--no-outside left out {plural(check.outside, 'link')} to other sites."
    for reason, count in check.read_in_part.items():
        meaning, remedy = describe(reason)
        advice = f" ({remedy})" if remedy else ""
        yield f"{plural(count, 'page')} may have links that were not seen: {meaning}{advice}."
    if check.is_cut_short:
        yield " ".join(["The check was cut short.", *_what_is_left(check)])


def _what_is_left(check: Check) -> Iterator[str]:
    if check.pages_left:
        yield f"It has not read {plural(check.pages_left, 'page')} that it knows of."
    if check.stopped == "budget":
        yield "Raise --max-pages."
    if check.skipped:
        yield f"It took {plural(check.skipped, 'URL')} for junk, which --everything checks too."
    if any(finding.reason == Reason.TOO_MANY_ASSETS for finding in check.findings):
        yield "Raise -s MAX_ASSETS."


def junit(check: Check) -> bytes:
    """A broken link is a failure, and an unverified one is skipped."""
    suite = Element("testsuite", name="links")
    for finding in check.findings:
        case = SubElement(suite, "testcase", classname=finding.reason, name=_plain(finding.url))
        tag = "failure" if finding.verdict == Verdict.BROKEN else "skipped"
        text = "\n".join([_heading(finding), *_places(finding)])
        SubElement(case, tag, message=_meaning(finding.reason)).text = _plain(text)
    whole = SubElement(suite, "testcase", classname="check", name="The whole site was checked")
    SubElement(whole, "system-out").text = "\n".join(verdict(check))
    if check.is_cut_short:
        SubElement(whole, "error", message=" ".join(_what_is_left(check)) or "It was cut short.")
    suite.set("tests", str(len(suite)))
    for name, tag in ("failures", "failure"), ("errors", "error"), ("skipped", "skipped"):
        suite.set(name, str(len(suite.findall(f"testcase/{tag}"))))
    root = Element("testsuites", suite.attrib)
    root.append(suite)
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True))


def _plain(text: str) -> str:
    return _NOT_XML.sub("", terminal_text(text))
