"""python -m benchmarks [NAME ...]"""

import sys

from benchmarks import real_sites, scale, workers

BENCHMARKS = {
    "speed": real_sites.speed,
    "search": real_sites.search,
    "topic": real_sites.topic,
    "million": scale.million,
    "growth": scale.growth,
    "hosts": scale.hosts,
    "large": scale.large,
    "workers": workers.speed_up,
}

if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"No benchmark is named {', '.join(unknown)}. There are: {', '.join(BENCHMARKS)}.")
for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n{name}: {BENCHMARKS[name].__doc__}", flush=True)
    BENCHMARKS[name]()
