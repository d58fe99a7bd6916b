"""Fit the topic learner's weights on simulated crawls, or measure them.

    python benchmarks/fit_topic.py TASKS.json [--model words|embeddings] [--rounds N]

TASKS.json lists {"folder", "topic", "relevant", "budget", "held_out", "seed"}: the folder of a finished
bfs crawl, a topic, the URLs that are truly about it, and whether the task is only measured.
Each round crawls every task with the weights so far, and fits new ones to all that was seen.
With --rounds 0 nothing is written.
"""

import argparse
import json
import pickle
from collections import deque
from dataclasses import replace
from functools import cache
from multiprocessing import Pool
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from crawler_project import settings
from crawler_project.core.document import Document
from crawler_project.core.model import Edge, Link, Node
from crawler_project.core.topic import model
from crawler_project.core.topic.lesson import read_lesson
from crawler_project.core.topic.memory import Memory
from crawler_project.storage.folder import Folder

WEIGHTS = Path(model.__file__).with_name("weights.json")
IN_FLIGHT = 4
SAVE_FROM = 0.5


@cache
def site(path):
    """Each page's lesson and links, read once and kept beside the crawl."""
    cached = Path(path, "lessons.pickle")
    if not cached.exists():
        folder = Folder(Path(path))
        store = folder.read()
        pages = {page.id: page for page in store.pages.saved()}
        lessons, links = {}, {}
        for id_, page in pages.items():
            body = folder.page_path(page.record.file).read_bytes()
            lessons[id_] = read_lesson(id_, Document(page.url, page.record.headers, body))
        for row in store.pages.links():
            pairs = zip(row.targets, row.anchors, strict=False)
            links[row.page] = [(id_, anchor) for id_, anchor in pairs if id_ in pages]
        cached.write_bytes(pickle.dumps((lessons, links)))
    return pickle.loads(cached.read_bytes())


@cache
def encoder():
    from crawler_project.download.embeddings import load_encoder

    encode, known = load_encoder(settings.EMBEDDINGS_MODEL, ""), {}

    def remembering(texts):
        if new := [text for text in texts if text not in known]:
            known.update(zip(new, encode(new), strict=True))
        return np.array([known[text] for text in texts])

    return remembering


def simulate(job):
    task, name, weights = job
    lessons, links = site(task["folder"])
    encode = encoder() if name == "embeddings" else None
    memory, urls = Memory(task["topic"], encode), set(task["relevant"])
    wanted = {id_ for id_, lesson in lessons.items() if lesson.url in urls}
    # A page that leads to the topic is worth something while none of it has been found.
    leads = {id_: min(1, len(wanted.intersection(dict(out))) / 12) for id_, out in links.items()}
    seed = next((id_ for id_, lesson in lessons.items() if lesson.url == task.get("seed")), 1)
    rng, flying, taken = np.random.default_rng(0), deque([seed]), {seed}
    pages, choices = [], []
    while flying:
        lesson = replace(lessons[flying.popleft()])
        edges = [
            Edge(Link(lessons[id_].url, anchor), Node(id_, ""))
            for id_, anchor in links[lesson.id]
            if id_ not in taken or id_ in flying
        ]
        lesson.take_links(edges, memory.wording.share)
        if encode:
            lesson.vector = encode([lesson.summary])[0]
        memory.learn(lesson)
        if memory.is_full():
            memory.forget_some()
        now = model.assess(memory, weights)
        ids = [target.id for target in memory.targets]
        ranked = [slot for slot in np.argsort(-now.scores).tolist() if ids[slot] not in taken]
        if ranked and memory.seen % max(2, task["budget"] // 25) == 1:
            slots = ranked[:150] + rng.permutation(ranked[150:])[:250].astype(int).tolist()
            gain = [max(ids[s] in wanted, (1 - now.warmth / 2) * leads[ids[s]] / 2) for s in slots]
            count = np.where(np.arange(len(slots)) < 150, 1, max(1, (len(ranked) - 150) / 250))
            table = np.array([column[slots] for column in now.links.values()]).T
            choices.append((table, np.array(gain, dtype=float), count, now.warmth))
        if memory.seen % (task["budget"] // 4) == 0:
            pages.append((now.looks, [page.target.id in wanted for page in memory.pages]))
        for slot in ranked[: min(IN_FLIGHT - len(flying), task["budget"] - len(taken))]:
            flying.append(ids[slot])
            taken.add(ids[slot])
    saved = {page.target.id for page in memory.pages if page.relevance >= SAVE_FROM}
    found, kept = len(taken & wanted), len(saved & wanted)
    result = found / min(len(wanted), task["budget"]), kept / max(1, len(saved)), kept / max(1, found)
    return result, pages, choices, list(now.links)


def fit_look(samples, look):
    names = list(samples[0][0][look])
    table = np.vstack([np.array(list(looks[look].values())).T for looks, _ in samples])
    truth = np.concatenate([labels for _, labels in samples]).astype(float)
    share = np.concatenate([np.full(len(labels), 1 / (len(labels) + 30)) for _, labels in samples])
    share /= share.sum()

    def loss(w):
        z = table @ w
        slope = table.T @ (share * (1 / (1 + np.exp(-z)) - truth))
        return share @ (np.logaddexp(0, z) - truth * z) + 1e-4 * w @ w, slope + 2e-4 * w

    return dict(zip(names, solve(loss, len(names)), strict=True))


def fit_links(choices, names):
    """Maximises the chance that a softmax over the scores picks a good link."""
    choices = [choice for choice in choices if choice[1].any()]
    table = np.vstack([np.hstack([t * (1 - warm), t * warm]) for t, _, _, warm in choices])
    gain, count = (np.concatenate([choice[i] for choice in choices]) for i in (1, 2))
    group = np.repeat(range(len(choices)), [len(choice[1]) for choice in choices])

    starts = np.flatnonzero(np.diff(group, prepend=-1))

    def loss(w):
        z = table @ w
        odds = count * np.exp(z - np.maximum.reduceat(z, starts)[group])
        chance = odds / np.bincount(group, odds)[group]
        hit = np.bincount(group, chance * gain) + 1e-9
        slope = table.T @ (chance - chance * gain / hit[group]) / len(hit)
        return -np.log(hit).mean() + 1e-3 * w @ w, slope + 2e-3 * w

    found = solve(loss, 2 * len(names))
    halves = found[: len(names)], found[len(names) :]
    return [dict(zip(names, half, strict=True)) for half in halves]


def solve(loss, size):
    return minimize(loss, np.zeros(size), jac=True, method="L-BFGS-B").x.round(2).tolist()


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--model", default="words")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    tasks, weights = json.loads(args.tasks.read_bytes()), model.load_weights(args.model)
    pages, choices = deque(maxlen=2), deque(maxlen=3)
    with Pool(2) as pool:
        for round_ in range(args.rounds + 1):
            runs = pool.map(simulate, [(task, args.model, weights) for task in tasks], 4)
            report(tasks, [run[0] for run in runs], in_full=round_ == args.rounds)
            if round_ == args.rounds:
                break
            training = [run for task, run in zip(tasks, runs, strict=True) if not task["held_out"]]
            pages.append([sample for run in training for sample in run[1]])
            choices.append([choice for run in training for choice in run[2]])
            samples = [sample for batch in pages for sample in batch]
            weights = {look: fit_look(samples, look) for look in samples[0][0]}
            fitted = fit_links([choice for batch in choices for choice in batch], runs[0][3])
            weights["searching"], weights["harvesting"] = fitted
            everything = json.loads(WEIGHTS.read_bytes()) | {args.model: weights}
            WEIGHTS.write_text(json.dumps(everything, indent=1) + "\n")


def report(tasks, results, in_full):
    """Recall, then the verdicts' precision and recall, in percent."""
    groups = {}
    for task, result in zip(tasks, results, strict=True):
        name = f"{Path(task['folder']).name}{' (held out)' * task['held_out']}"
        groups.setdefault(name, []).append(result)
        if in_full:
            print(f"  {name}: {task['topic']}", *(f"{100 * x:.0f}" for x in result), end=";")
    means = (f"{name} {np.round(100 * np.mean(rows, axis=0))}" for name, rows in groups.items())
    print("\n" * in_full + "; ".join(means), flush=True)


if __name__ == "__main__":
    main()
