#!/usr/bin/python3
"""Times `report` beside `audit`, and the page in Chromium. Usage: report.py TEZLENS"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "report"))

from browser import Browser  # noqa: E402
from fleet import Names, WideRun, write_fleet, write_runs  # noqa: E402

SEARCH = """
const box = document.querySelector('input');
box.value = box.value === 'orders' ? 'etl' : 'orders';
box.dispatchEvent(new Event('input'));
return document.body.offsetHeight;
"""


def seconds(action):
    """The median of five runs."""
    times = []
    for _ in range(5):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def measure(browser, title, logs):
    def tezlens(*arguments):
        subprocess.run([sys.argv[1], *arguments, "--db", logs / "runs.db"], check=True,
                       capture_output=True)

    def open_page():
        browser.open(page)
        browser.settle()

    page = logs / "report.html"
    tezlens("ingest", logs / "hive.log", logs / "am.log")
    audit = seconds(lambda: tezlens("audit"))
    report = seconds(lambda: tezlens("report", "-o", page))
    opening = seconds(open_page)
    browser.open(page, "#/queries")
    search = seconds(lambda: browser.execute_script(SEARCH))
    print(f"| {title} | {report:.2f} s | {report / audit:.1f}× |"
          f" {page.stat().st_size / 2**20:.1f} MiB | {opening:.2f} s | {search:.2f} s |")


if __name__ == "__main__":
    print("| Report | Writing | Against `audit` | Page | Opening | A search |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as scratch, Browser() as chromium:
        for dags in [1_000, 10_000]:
            measure(chromium, f"{dags:,} DAGs", write_fleet(Path(scratch) / str(dags), dags))
        wide = write_runs(Path(scratch) / "wide", [WideRun(1, Names(), 500, 200)])
        measure(chromium, "A DAG of 100,000 attempts", wide)
