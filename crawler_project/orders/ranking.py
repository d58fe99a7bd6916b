"""PageRank of a link graph."""

from array import array
from collections.abc import Iterable, Sequence

import numpy as np

DAMPING = 0.85
TOLERANCE = 1e-7
MAX_ROUNDS = 200


def pagerank(
    out_links: Iterable[tuple[int, Sequence[int]]], others: Iterable[int] = ()
) -> dict[int, float]:
    """Ranks that sum to 1, by id. A page with no links shares its rank among all pages."""
    rows = sorted(((page, array("I", links)) for page, links in out_links), key=lambda r: r[0])
    sources = np.array([page for page, _ in rows], dtype=np.int64)
    targets = np.frombuffer(b"".join(links for _, links in rows), dtype=np.uint32).astype(np.intp)
    extra = np.fromiter(others, dtype=np.int64)
    size = 1 + max(int(ids.max(initial=0)) for ids in (sources, targets, extra))
    member = np.zeros(size, dtype=bool)
    member[sources] = member[targets] = member[extra] = True
    if not member.any():
        return {}
    degree = np.zeros(size, dtype=np.int64)
    degree[sources] = [len(links) for _, links in rows]
    share = DAMPING / np.maximum(degree, 1)
    rank = uniform = member / member.sum()
    for _ in range(MAX_ROUNDS):
        received = np.bincount(targets, np.repeat(rank * share, degree), minlength=size)
        previous, rank = rank, received + (1 - received.sum()) * uniform
        if np.abs(rank - previous).sum() < TOLERANCE:
            break
    return dict(zip(np.flatnonzero(member).tolist(), rank[member].tolist(), strict=True))
