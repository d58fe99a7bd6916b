"""python -m benchmarks [NAME ...]"""

import sys

from benchmarks import links, real_sites, scale, search, workers

BENCHMARKS = {
    "speed": real_sites.speed,
    "search": search.search,
    "start-up": search.start_up,
    "topic": real_sites.topic,
    "links": links.links,
    "million": scale.million,
    "growth": scale.growth,
    "queue": scale.queue,
    "reports": scale.reports,
    "commands": scale.commands,
    "hosts": scale.hosts,
    "large": scale.large,
    "workers": workers.speed_up,
}

if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"No benchmark is named {', '.join(unknown)}. There are: {', '.join(BENCHMARKS)}.")
for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n{name}: {BENCHMARKS[name].__doc__}", flush=True)
    BENCHMARKS[name]()
