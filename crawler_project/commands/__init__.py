"""One module a command. Scrapy imports them all at start, so each imports its work late."""

from crawler_project.limits import collect_seldom, compute_on_one_thread

compute_on_one_thread()
collect_seldom()  # or collecting garbage takes a tenth of the time that the imports take
