"""Values of `Node.boost`, which outranks the order's score. A plain URL has 0."""

SITEMAP = 1e9 + 2
REDIRECT = 1e9 + 1  # it continues a fetch that has had its turn
INTERRUPTED = 1e9
CHANGED = 2.0  # a revisit that a sitemap says has changed
REVISIT = 1.0  # plus the page's PageRank
LAST = -1.0
