import json

from crawler_project.model import Link, LinkRole, Node
from crawler_project.orders.base import Order
from crawler_project.urls.address import host_of


class Backlinks(Order):
    """One vote a page, none from an unendorsed link, and few from any one outside host."""

    name = "backlinks"

    def credit(self, page: Node, link: Link, target: Node) -> None:
        if link.role == LinkRole.UNENDORSED:
            return
        if page.host != target.host:
            votes, voter = json.loads(target.memo or "{}"), host_of(page.url)
            if votes.get(voter, 0) >= int(self.settings["BACKLINKS_PER_HOST"]):
                return
            target.memo = json.dumps(votes | {voter: votes.get(voter, 0) + 1})
        target.weight += 1

    def explain(self, node: Node) -> dict[str, float]:
        outside = sum(json.loads(node.memo or "{}").values())
        return {"votes from its host": node.weight - outside, "votes from other hosts": outside}
