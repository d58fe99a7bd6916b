"""No change goes untold, and a secret stays one."""

import json

import pytest

from tests.support.product import run, start, wait_for
from tests.support.site import Reply


@pytest.fixture
def notice(site, crawl):
    site.add_page("/", text="Open on Monday")
    crawl(site)
    site.add_page("/", text="Closed on Monday $(touch harm) @everyone")
    return crawl.out


@pytest.fixture
def service(new_site):
    hook = new_site()
    hook.routes["/s3cret"] = "ok"
    hook.address = f"json://{hook.host}/s3cret"
    return hook


def watch(out, *flags, times=1, **options):
    return run("watch", out, "--every", "0.01s", "--times", times, *flags, **options)


def messages(service):
    return [json.loads(visit.body)["message"] for visit in service.visits]


def test_a_change_is_told_once_to_each(notice, service, site, tmp_path):
    said = watch(
        notice,
        "--run",
        "cat >> told",
        "--notify",
        service.address,
        times=2,
        cwd=tmp_path,
        program="dowser",
    )
    (line,) = map(json.loads, (tmp_path / "told").read_text().splitlines())
    assert line["change"] == "changed" and "+Closed" in line["diff"]
    (message,) = messages(service)
    assert site.url in message and "+Closed on Monday $(touch harm)" in message
    assert "@everyone" not in message and not (tmp_path / "harm").exists()
    assert "s3cret" not in said
    assert not [f for f in notice.rglob("*") if f.is_file() and b"s3cret" in f.read_bytes()]


def test_what_failed_is_told_by_a_later_watch(notice, service, tmp_path):
    service.routes["/s3cret"] = [Reply(status=500), "ok"]
    said = watch(notice, "--run", "exit 3", "--notify", service.address, status=1)
    assert "status 3" in said and "address 1 failed" in said and "s3cret" not in said
    watch(notice, "--run", f"cat > {tmp_path}/told", "--notify", service.address)
    assert "+Closed" in (tmp_path / "told").read_text() and len(messages(service)) == 2


def test_a_watch_that_is_killed_loses_no_change(notice, tmp_path):
    hang = f"touch {tmp_path}/begun; sleep 1; exit 1"
    with start("watch", notice, "--every", "1h", "--run", hang, program="dowser") as process:
        wait_for((tmp_path / "begun").exists)
        process.kill()
    assert "+Closed" in watch(notice, "--run", "cat")


def test_a_site_that_stays_down_is_told_once(notice, service, site):
    site.close()
    watch(notice, "--notify", service.address, times=3)
    (message,) = messages(service)
    assert "cannot be checked" in message
    assert "connection" in run("urls", notice, "--reason", "revisit")


@pytest.mark.parametrize(
    "flags", [["--notify", "s3cret"], ["--every", "soon"], ["--max-page", "x"]]
)
def test_a_wrong_argument_ends_it(notice, flags):
    assert "s3cret" not in watch(notice, *flags, times=5, status=2)
