"""Questions about a web log: the numbers that their commands print, and what a follow-up inherits."""

import gzip
import subprocess
from collections import Counter
from datetime import date, datetime, timedelta, timezone

import pytest

from shellhook.assistant.dialogue.job import Job
from tests.assistant.asking import ask, invoke, situation
from tests.assistant.web_log import by_hour, make_log, tally, this_week
from tests.support import check, write, write_settings


@pytest.fixture
def hits(work):
    return make_log(work / "web/site.log")


def output(words, typed=()):
    command = Job.for_request(situation(commands=list(typed)), words).draft().command
    assert command, words
    assert check(command).to_json()["risk"] in ("none", "low")
    return subprocess.check_output(["bash", "-c", command], text=True)


@pytest.mark.parametrize(
    "words",
    [
        "统计 web/site.log 里这周每天的 502 数量，按天排序",
        "web/site.log 本周 502 按天统计",
        "count 502s per day this week in web/site.log, sorted by day",
        "how many 502 errors were there each day this week in web/site.log",
    ],
)
def test_a_filter_a_window_and_a_grouping(hits, words):
    expected = Counter(str(hit.time.date()) for hit in this_week(hits) if hit.status == 502)
    assert list(tally(output(words)).items()) == sorted(expected.items())


YESTERDAY = date.today() - timedelta(1)


@pytest.mark.parametrize(
    ("words", "is_meant"),
    [
        (
            "how many 5xx in the last 20 minutes in",
            lambda h: h.status >= 500 and h.time > datetime.now() - timedelta(0, 1200),
        ),
        ("count yesterday's requests in", lambda h: h.time.date() == YESTERDAY),
        (f"count requests on {YESTERDAY} from 0:00 to 24:00 in", lambda h: h.time.date() == YESTERDAY),
        (
            "count the requests to /api from 10.0.0.1 in",
            lambda h: h.ip == "10.0.0.1" and h.url[:5] in ("/api", "/api/"),
        ),
        ("count requests with status 404 or 500 in", lambda h: h.status in (404, 500)),
        ("how many non-200 responses in", lambda h: h.status != 200),
        ("how many errors in", lambda h: h.status >= 400),
    ],
)
def test_counts(hits, words, is_meant):
    assert int(output(f"{words} web/site.log")) == sum(map(is_meant, hits))


def test_groupings_limits_and_rotated_logs(hits, work):
    assert tally(output("breakdown of status codes in web/site.log")) == Counter(str(hit.status) for hit in hits)
    assert tally(output("web/site.log 每小时的请求数")) == by_hour(hits)
    assert list(tally(output("top 2 error IPs in web/site.log"))) == ["10.0.0.14", "10.0.0.13"]
    assert int(output("how many unique IPs in web/site.log")) == 14
    assert tally(output("urls in the last 50 lines of web/site.log")) == Counter(hit.url for hit in hits[-50:])
    (work / "web/site.log.1.gz").write_bytes(gzip.compress((work / "web/site.log").read_bytes()))
    assert int(output("count the requests in web/site.log and web/site.log.1.gz")) == 2 * len(hits)


@pytest.mark.parametrize(
    "words",
    [
        "刚才那堆 5xx 来自哪些 IP",
        "which IPs did those 5xx come from",
        "where did those 5xx come from",
        "这些 5xx 都是哪些 IP 的",
    ],
)
def test_those_are_the_lines_that_were_shown(hits, words):
    for typed, shown in (("tail -100 web/site.log", hits[-100:]), ("tail -f web/site.log", hits)):
        assert tally(output(words, [typed, "date"])) == Counter(hit.ip for hit in shown if hit.status >= 500)


def test_a_follow_up_inherits_the_file_and_the_filters(hits):
    output("how many 502s this week in web/site.log")
    week = this_week(hits)
    assert tally(output("by url")) == Counter(hit.url for hit in week if hit.status == 502)
    assert tally(output("那 404 呢")) == Counter(hit.url for hit in week if hit.status == 404)
    assert "status 404, this week, in web/site.log" in ask("which IPs?")["intent"]
    assert tally(output("all requests by hour")) == by_hour(hits)
    assert [ask(words)["command"] for words in ("what's my ip", "what time is it")] == ["ip -brief address", "date"]


def test_a_log_that_was_looked_at_since_takes_over(hits, work):
    output("how many 502s in web/site.log", ["ls"])
    write(work / "other.log", (work / "web/site.log").read_text().partition("\n")[0] + "\n")
    assert sum(tally(output("requests by ip", ["ls", "less other.log"])).values()) == 1


@pytest.mark.parametrize(
    "forget", [lambda: invoke("history", "clear", "-y"), lambda: write_settings("[ask]\nhistory = false")]
)
def test_with_no_log_known_it_asks(hits, forget):
    output("how many 502s in web/site.log")
    forget()
    answer = ask("top 10 error IPs")
    assert answer["command"] is None or answer["command"].count("/var/log/nginx/access.log")
    assert answer["command"] or "Which access log" in answer["question"]


@pytest.mark.parametrize(
    "words",
    [
        "slowest urls in web/site.log",
        "delete the 5xx in web/site.log",
        "5xx by ip in app.log",
        "first ip in web/site.log",
    ],
)
def test_what_cannot_be_composed_is_not_answered_as_if_it_could(hits, work, words):
    write(work / "app.log", '{"status": 500}\n')
    assert "awk" not in (ask(words)["command"] or "")


@pytest.mark.parametrize("name", ["site.log", "site.log.gz"])
@pytest.mark.parametrize("hours", [-9.5, 11])
def test_a_log_in_another_zone_is_asked_about_by_this_clock(work, name, hours):
    now, zone = datetime.now().astimezone(), timezone(timedelta(hours=hours))
    times = [now - timedelta(minutes=5 + 30 * step) for step in range(150)]
    content = "".join(f'::1 - - [{at.astimezone(zone):%d/%b/%Y:%H:%M:%S %z}] "GET / HTTP/1.1" 200 5\n' for at in times)
    (work / name).write_bytes(gzip.compress(content.encode()) if name.endswith("gz") else content.encode())
    mornings = [at for at in (at.astimezone() for at in times) if at.date() == YESTERDAY and at.hour >= 9]
    assert output(f"how many requests in the last hour in {name}") == "2\n"
    assert output(f"count requests on {YESTERDAY} from 9:00 to 24:00 in {name}") == f"{len(mornings)}\n"
    assert str(zone) in ask(f"count requests per hour in {name}")["intent"]


@pytest.mark.parametrize("day", ["9999-12-31", "0001-01-01", "2026-02-30"])
def test_a_date_that_no_log_can_hold_is_not_understood(work, day):
    write(work / "site.log", '::1 - - [01/Jan/2026:10:00:00 +1100] "GET / HTTP/1.1" 200 5\n')
    assert ask(f"count requests on {day} in site.log")["command"] is None
