from crawler_project.orders.bfs import BreadthFirst


class BigSites(BreadthFirst):
    """From the host with the most queued URLs, in the order in which they were found."""

    name = "big-sites"

    def host_score(self, queued: int) -> float:
        return queued
