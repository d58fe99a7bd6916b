"""Simulate topic crawls of finished crawls, and show what each of the learner's signals is worth.

    python -m benchmarks.topic_signals TASKS.json [--model NAME] [--each]

TASKS.json is a list of objects: `folder` (a whole crawl), `topic`, `relevant` (the URLs that are
truly about it), `budget`, `group`, and perhaps `seed` and `examples`. For each group it prints
recall, the share of saved pages that are relevant, and the share of fetched relevant pages that
are saved. With --each it does so again without each signal of a link in turn.
"""

import argparse
import json
from collections import defaultdict, deque
from dataclasses import replace
from functools import cache
from multiprocessing import Pool
from pathlib import Path
from unittest.mock import patch

import numpy as np

from crawler_project import settings
from crawler_project.model import Edge, Link, Node
from crawler_project.page.document import Document
from crawler_project.store.folder import Folder
from crawler_project.topic import links, pages
from crawler_project.topic.memory import Memory
from crawler_project.topic.observation import read_observation
from crawler_project.topic.profile import Profile
from crawler_project.topic.relevance import Model


@cache
def site(path):
    """Each page's observation, and its links as ids and anchors."""
    store = (folder := Folder(Path(path))).read()
    observations = {
        page.id: read_observation(
            page.id, Document(page.url, page.fetch.headers, folder.body_of(page)), store.selectors
        )
        for page in store.pages.saved()
    }
    return observations, {
        row.page: [
            link for link in zip(row.targets, row.anchors, strict=False) if link[0] in observations
        ]
        for row in store.links.all()
    }


@cache
def encoder(model):
    from crawler_project.embeddings.encoder import load_encoder

    encode, known = load_encoder(model, vars(settings)), {}

    def remembering(texts):
        if new := [text for text in texts if text not in known]:
            known.update(zip(new, encode(new), strict=True))
        return np.array([known[text] for text in texts])

    return remembering


def simulate(task, model):
    observations, out_links = site(task["folder"])
    ids = {observation.url: id_ for id_, observation in observations.items()}
    memory = Memory(task["topic"], None if model == "words" else encoder(model))
    memory.marks = {ids[url]: True for url in task.get("examples", ())}
    waiting = deque({*memory.examples, ids.get(task.get("seed"), 1)})
    taken, relevance = set(waiting), {}
    while waiting:
        observation = replace(observations[waiting.popleft()])
        fresh = [link for link in out_links[observation.id] if link[0] not in taken]
        edges = [Edge(Link(observations[id_].url, anchor), Node(id_, "")) for id_, anchor in fresh]
        observation.take_links(edges, memory.wording.share)
        observation.vector = memory.encoder([observation.summary])[0] if memory.encoder else None
        if memory.is_full():
            memory.forget_some()
        memory.learn(observation)
        scores = links.Prospects(memory, pages.rate(memory)).scores
        relevance |= {page.target.id: page.relevance for page in memory.pages}
        ranked = (memory.targets.all[slot].id for slot in np.argsort(-scores))
        best = next((id_ for id_ in ranked if id_ not in taken), None)
        if best and not waiting and len(taken) < task["budget"]:
            waiting.append(best)
            taken.add(best)
    profiles = [Profile.of(observations[id_]) for id_ in relevance]
    linked = [[id_, *(target for target, _ in out_links[id_])] for id_ in relevance]
    rated = Model([*relevance.values()], profiles, linked, has_a_model=model != "words")
    relevance = dict(zip(relevance, rated.relevance({}), strict=True))
    wanted = {ids[url] for url in task["relevant"]}
    found, saved = taken & wanted, {id_ for id_, value in relevance.items() if value >= 0.5}
    kept = len(saved & wanted)
    return [
        len(found) / max(1, min(len(wanted), task["budget"])),
        kept / max(1, len(saved)),
        kept / max(1, len(found)),
    ]


def without(signal, task, model):
    with patch.dict(links.WEIGHTS, {signal: ((0, 0), (0, 0))} if signal else {}):
        return simulate(task, model)


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--model", default="words")
    parser.add_argument("--each", action="store_true")
    args = parser.parse_args()
    tasks = json.loads(args.tasks.read_bytes())
    used = [name for name, weights in links.WEIGHTS.items() if any(weights[args.model != "words"])]
    with Pool() as pool:
        for signal in [None, *map(str, used * args.each)]:
            groups = defaultdict(list)
            results = pool.starmap(without, [(signal, task, args.model) for task in tasks], 2)
            for task, result in zip(tasks, results, strict=True):
                groups[task["group"]].append(result)
            means = (
                f"{name} {np.mean(rows, axis=0).round(3) * 100}" for name, rows in groups.items()
            )
            print(f"without {signal}:" if signal else "all signals:", *means, flush=True)


if __name__ == "__main__":
    main()
