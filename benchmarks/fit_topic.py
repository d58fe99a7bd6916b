"""Fit the topic learner's weights on simulated crawls, or measure them.

    python benchmarks/fit_topic.py TASKS.json [--model words|embeddings] [--rounds N]

TASKS.json is a list of objects: `folder` (a finished bfs crawl), `topic`, `relevant` (the URLs
that are truly about it), `budget`, `held_out` (measured, but not fitted to) and perhaps `seed`.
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
from types import SimpleNamespace

import numpy as np
from scipy.optimize import minimize

from crawler_project import settings
from crawler_project.content.document import Document
from crawler_project.model import Edge, Link, Node
from crawler_project.orders.topic import model
from crawler_project.orders.topic.features import company_features, own_features, peer_features
from crawler_project.orders.topic.lesson import read_lesson
from crawler_project.orders.topic.memory import Memory, Stack
from crawler_project.store.folder import Folder

WEIGHTS = Path(model.__file__).with_name("weights.json")
PEER_DATA = "similarity precision mentions vectors parent child_page followed".split()
PEER_DATA += ["names", "name_page", "name_counts"]
# Where to go while nothing names the topic pays off too late for the fit to see, so these
# were chosen by how soon whole crawls met their first relevant pages.
SEARCHING = {"common noun": 0.6, "other parents": -0.1, "name is common": 0.8}
SEARCHING |= {"parents are spent": -0.3, "topic in the address": 4.0}
IN_FLIGHT = 4
SAVE_FROM = 0.5
MISS_COST = 1.5  # losing a relevant page is worse than keeping an irrelevant one
# Evidence may count only in the direction that makes sense, so the weights carry to other sites.
AGAINST = {"like other pages", "meaning of other pages", "name goes against it", "a number"}
AGAINST |= {"means what other names do", "parents are spent"}
# The share feeds on itself: left free, it saves too much where much is saved already.
AT_MOST = dict.fromkeys(AGAINST, 0) | {"share of relevant pages": 1}
EITHER_WAY = {"base", "other parents", "name is common", "such names were tried"}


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
        for row in store.links.all():
            pairs = zip(row.targets, row.anchors, strict=False)
            links[row.page] = [(id_, anchor) for id_, anchor in pairs if id_ in pages]
        cached.write_bytes(pickle.dumps((lessons, links)))
    return pickle.loads(cached.read_bytes())


@cache
def encoder():
    from crawler_project.embeddings.encoder import load_encoder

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
        if ranked and memory.seen % (1 + task["budget"] // 40) == 0:
            slots = ranked[:100] + rng.permutation(ranked[100:])[:150].astype(int).tolist()
            gain = [max(ids[s] in wanted, (1 - now.warmth) * leads[ids[s]] / 2) for s in slots]
            count = np.where(np.arange(len(slots)) < 100, 1, max(1, (len(ranked) - 100) / 150))
            table = np.array([column[slots] for column in now.links.values()]).T
            choices.append((table, np.array(gain, dtype=float), count, now.warmth))
        if memory.seen in (task["budget"] // 2, task["budget"]):
            whole = Stack(memory)
            stack = SimpleNamespace(**{name: getattr(whole, name) for name in PEER_DATA})
            truth = [page.target.id in wanted for page in memory.pages]
            pages.append((own_features(memory, memory.pages), stack, truth))
        room = min(IN_FLIGHT, model.choices_at_once(memory.seen)) - len(flying)
        for slot in ranked[: min(room, task["budget"] - len(taken))]:
            flying.append(ids[slot])
            taken.add(ids[slot])
    saved = {page.target.id for page in memory.pages if page.relevance >= SAVE_FROM}
    found, kept = len(taken & wanted), len(saved & wanted)
    result = (
        found / min(len(wanted), task["budget"]),
        kept / max(1, len(saved)),
        kept / max(1, found),
    )
    return result, pages, choices, list(now.links)


def fit_looks(samples):
    """Each look is fitted to what the one before it, as just fitted, makes of the pages."""
    weights = {"first look": fit_look([(own, truth) for own, _, truth in samples])}
    samples = [(own | company_features(stack), stack, truth) for own, stack, truth in samples]
    looks = [own for own, _, _ in samples]
    for name in "second look", *model.ROUNDS:
        weights[name] = fit_look([(look, s[2]) for look, s in zip(looks, samples, strict=True)])
        looks = [
            own | peer_features(stack, model.relevance_by(look, weights[name]))
            for look, (own, stack, _) in zip(looks, samples, strict=True)
        ]
    return weights


def fit_look(samples):
    names = list(samples[0][0])
    table = np.vstack([np.array(list(look.values())).T for look, _ in samples])
    truth = np.concatenate([labels for _, labels in samples]).astype(float)
    share = np.concatenate([np.full(len(labels), 1 / (len(labels) + 30)) for _, labels in samples])
    share *= np.where(truth, MISS_COST, 1)
    share /= share.sum()

    def loss(w):
        z = table @ w
        slope = table.T @ (share * (1 / (1 + np.exp(-z)) - truth))
        size = np.append(0, w[1:])
        return share @ (np.logaddexp(0, z) - truth * z) + 4e-4 * size @ size, slope + 8e-4 * size

    return dict(zip(names, solve(loss, names), strict=True))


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
        hit = np.bincount(group, chance * gain)
        slope = table.T @ (chance * (hit[group] - gain) / (hit[group] + 0.1)) / len(hit)
        return -np.log(hit + 0.1).mean() + 3e-4 * w @ w, slope + 6e-4 * w

    found = solve(loss, 2 * names)
    halves = found[: len(names)], found[len(names) :]
    return [dict(zip(names, half, strict=True)) for half in halves]


def solve(loss, names):
    bounds = [(None if n in AGAINST | EITHER_WAY else 0, AT_MOST.get(n)) for n in names]
    return minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x.round(2).tolist()


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--model", default="words")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    tasks, weights = json.loads(args.tasks.read_bytes()), model.load_weights(args.model)
    pages, choices = deque(maxlen=3), deque(maxlen=3)
    with Pool(2) as pool:
        for round_ in range(args.rounds + 1):
            runs = pool.map(simulate, [(task, args.model, weights) for task in tasks], 4)
            report(tasks, [run[0] for run in runs], in_full=round_ == args.rounds)
            if round_ == args.rounds:
                break
            training = [run for task, run in zip(tasks, runs, strict=True) if not task["held_out"]]
            pages.append([sample for run in training for sample in run[1]])
            choices.append([choice for run in training for choice in run[2]])
            before = weights
            weights = fit_looks([sample for batch in pages for sample in batch])
            fitted = fit_links([choice for batch in choices for choice in batch], runs[0][3])
            weights["searching"], weights["harvesting"] = fitted
            weights["searching"] |= SEARCHING if args.model == "words" else {}
            weights = {stage: halfway(before[stage], weights[stage]) for stage in weights}
            everything = json.loads(WEIGHTS.read_bytes()) | {args.model: weights}
            WEIGHTS.write_text(json.dumps(everything, indent=1) + "\n")


def halfway(old, new):
    """New weights lead to other pages, so a full step would swing from round to round."""
    return {name: round((old.get(name, 0) + weight) / 2, 2) for name, weight in new.items()}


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
