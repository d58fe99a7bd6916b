"""Reads the answer of an asset or a probe, and the references of pages that were saved before."""

from crawler_project.frontier.leases import Lease
from crawler_project.frontier.resources import Resources
from crawler_project.model import Anchors, BodyReader, Fetch, Node, Role, StoredPage
from crawler_project.page.document import Document
from crawler_project.page.references import Referrals, anchors_of, read_referrals
from crawler_project.reasons import Reason
from crawler_project.run.outcomes import Failed, Obtained, Outcome
from crawler_project.store.store import Store

PAGES_AT_ONCE = 100


def read_resource(lease: Lease, answer: Document) -> Outcome:
    """Its status is a success. If it is a page, its own references are not followed."""
    is_asset = lease.node.role == Role.ASSET
    if _is_a_stand_in(lease, answer):
        return Failed(Reason.INTERSTITIAL)
    fetch = lease.answer or Fetch(status=answer.status)
    fetch.headers, fetch.sha256, fetch.bytes = answer.headers, answer.sha256, len(answer.body)
    if not answer.is_html:
        referrals = read_referrals(answer, links_too=False)
    elif lease.is_skimmed:
        referrals = Referrals([], Anchors([], are_all=False))
    else:
        referrals = Referrals([], anchors_of(answer))
    return Obtained(fetch, referrals, answer.body if is_asset else None)


def _is_a_stand_in(lease: Lease, answer: Document) -> bool:
    if not answer.is_html:
        return False
    kept = lease.turn.kept
    if kept and lease.node.role == Role.ASSET and not Document("", kept.headers, b"").is_html:
        return True  # such as a login page, which must not replace a style sheet
    from crawler_project.guards.interstitials import is_an_interstitial

    return is_an_interstitial(answer)


def catch_up_on_resources(store: Store, resources: Resources, body_of: BodyReader) -> None:
    if not resources.are_wanted:
        return
    with store.edit():
        wanted = [resources.saves_assets, resources.checks]
        if store.notes.referrals != wanted:
            store.referrals.forget_pages()
            store.note(referrals=wanted)
        store.urls.reopen(None, Reason.TOO_MANY_ASSETS, None)
        due = store.referrals.unread_pages()
    for start in range(0, len(due), PAGES_AT_ONCE):
        with store.edit():
            for node in store.urls.by_ids(due[start : start + PAGES_AT_ONCE]):
                page = store.pages.get(node.id)
                body = body_of(page) if page else None
                if page and body is not None:
                    attach_saved_page(resources, node, page, body)


def attach_saved_page(resources: Resources, node: Node, page: StoredPage, body: bytes) -> None:
    document, fetch = Document.of(page, body), page.fetch
    referrals = read_referrals(document, links_too=resources.checks, is_rendered=fetch.rendered)
    resources.attach(node, fetch.number, referrals, private=fetch.is_private)
