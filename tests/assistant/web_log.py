"""A generated access log, and the requests in it."""

import random
from collections import Counter
from datetime import datetime, timedelta
from typing import NamedTuple

from tests.support import write

AGENT = "Mozilla/5.0 Chrome/120.0.0.0"


class Hit(NamedTuple):
    ip: str
    time: datetime
    url: str
    status: int


def make_log(path):
    """Sixteen days up to now, the last hour of them busy. Each address has more errors than the one before it."""
    chance, now = random.Random(1), datetime.now().replace(microsecond=0)
    urls = ["/", "/api", "/api/users?id=1", "/apix", "/login"]
    hits = [
        Hit(
            f"10.0.0.{number}",
            now - timedelta(minutes=chance.choice(ages)),
            chance.choice(urls),
            chance.choice(statuses),
        )
        for number in range(1, 15)
        for statuses, count in (([404, 500, 502, 502], 5 * number), ([200, 301], 30))
        for ages in [[0, 5, 30, 90, *range(700, 16 * 1440, 1440)]] * count
    ]
    chance.shuffle(hits)
    hits.sort(key=lambda hit: hit.time)
    lines = (
        f'{h.ip} - - [{h.time.astimezone():%d/%b/%Y:%H:%M:%S %z}] "GET {h.url} HTTP/1.1" {h.status} 5 "-" "{AGENT}"\n'
        for h in hits
    )
    write(path, "".join(lines))
    return hits


def this_week(hits):
    today = datetime.now().date()
    return [hit for hit in hits if hit.time.date() >= today - timedelta(today.weekday())]


def tally(output):
    """What `uniq -c` printed, in its order."""
    rows = (line.split(None, 1) for line in output.splitlines() if line.strip())
    return {name: int(count) for count, name in rows}


def by_hour(hits):
    return Counter(f"{hit.time:%Y-%m-%d %H}:00" for hit in hits)
