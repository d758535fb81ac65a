#!/usr/bin/env python3
"""Times `audit` and `explain --id` on a fleet, and on a tenth of it.

The fleet is the AM logs of samples/, cut down to the lines that tezlens reads and repeated under
new ids. Each copy gets a query name of its own, up to --shapes of them, and a time of its own.

    tests/bench/fleet.py [--dags 100000] [--shapes 2000] [--keep FOLDER]
"""

import argparse
import contextlib
import gzip
import itertools
import json
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
READ = re.compile(
    r"Created DAGAppMaster|App total resource|Running DAG|Default Resources|InputInitializer"
    r"|parallelism|Expected output"
    r"|Event:(DAG_|VERTEX_(INITIALIZED|FINISHED)|TASK_(STARTED|FINISHED))")
UNREAD_COUNTER = re.compile(r", (?!\w*(BYTES_READ|SPLIT_LENGTH|SHUFFLE_BYTES))[A-Z_]+=\d+")
APPLICATION = re.compile(r"(?<=_\d{13}_)\d{4}")
EPOCH = re.compile(r"(?<=Time=)\d{5}(?=\d{8})")


def read_lines(path: Path) -> list[str]:
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode().splitlines()


def templates() -> list[tuple[str, int]]:
    """Each AM's log with marks for what differs between copies, and its number of DAGs."""
    found = []
    for folder in sorted({path.parent for path in (ROOT / "samples").rglob("syslog_dag_*")}):
        lines = [line for path in sorted(folder.glob("syslog*")) for line in read_lines(path)]
        text = "".join(UNREAD_COUNTER.sub("", line) + "\n" for line in lines if READ.search(line))
        text = EPOCH.sub("<DAY>", APPLICATION.sub("<APP>", text))
        text = text.replace("Running DAG: ", "Running DAG: <SHAPE> ")
        text = text.replace("callerId=hive_", "callerId=hive<APP>_")
        found.append((text, text.count("Running DAG: ")))
    if not any(dags for _, dags in found):
        sys.exit("fleet.py: samples/ has no AM log")
    return found


def ingest(binary: str, db: Path, dags: int, shapes: int) -> None:
    logs = templates()
    dags_a_round = sum(count for _, count in logs)
    with subprocess.Popen([binary, "ingest", "--db", db], stdin=subprocess.PIPE) as process:
        assert process.stdin
        made = 0
        for serial, (text, count) in enumerate(itertools.cycle(logs), 1):
            if made >= dags:
                break
            shape = f"job{made // dags_a_round % max(shapes // dags_a_round, 1)}"
            text = text.replace("<APP>", f"{serial:04}").replace("<SHAPE>", shape)
            process.stdin.write(text.replace("<DAY>", str(17600 + serial % 315)).encode())
            made += count
    if process.returncode:
        sys.exit("fleet.py: ingest failed")


def measure(command: list[str], runs: int) -> tuple[float, float, float]:
    """The least wall and CPU seconds, and the most MiB, of some runs."""
    results = []
    for _ in range(runs):
        with tempfile.NamedTemporaryFile("r") as usage:
            start = time.perf_counter()
            subprocess.run(["/usr/bin/time", "-o", usage.name, "-f", "%U %S %M", *command],
                           stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
            wall = time.perf_counter() - start
            user, system, kib = map(float, usage.read().split())
        results.append((wall, user + system, kib / 1024))
    walls, cpus, peaks = zip(*results)
    return min(walls), min(cpus), max(peaks)


def bench(binary: str, db: Path, runs: int) -> dict[str, tuple[float, float, float]]:
    with contextlib.closing(sqlite3.connect(db)) as connection:
        (dag_id,), = connection.execute("SELECT max(dag_id) FROM dags")
        (tasks,), = connection.execute("SELECT count(*) FROM tasks")
    audit = [binary, "audit", "--db", str(db)]
    output = subprocess.run([*audit, "--format", "json", "--top", "1"], check=True,
                            capture_output=True).stdout
    print(f"{db.name}: {json.loads(output)['summary']}, {tasks} tasks, "
          f"{db.stat().st_size / 2**20:.0f} MiB")
    return {
        "audit": measure(audit, runs),
        "audit --format json": measure([*audit, "--format", "json"], runs),
        "explain --id": measure([binary, "explain", "--db", str(db), "--id", dag_id], runs),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--binary", default=str(ROOT / "build/tezlens"))
    parser.add_argument("--dags", type=int, default=100_000)
    parser.add_argument("--shapes", type=int, default=2000, help="about this many query shapes")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="keep the databases here, and use them again")
    options = parser.parse_args()

    results = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for dags in (options.dags // 10, options.dags):
            db = folder / f"fleet-{dags}-{options.shapes}.db"
            if not db.exists():
                ingest(options.binary, db, dags, options.shapes)
            results.append(bench(options.binary, db, options.runs))

    print(f"\nBest of {options.runs} on {os.cpu_count()} cores\n")
    print("| Command | A tenth | All | Ratio | CPU time | Peak memory |\n|---|---|---|---|---|---|")
    tenth, whole = results
    for name, (wall, cpu, mib) in whole.items():
        print(f"| `{name}` | {tenth[name][0]:.3f} s | {wall:.3f} s | {wall / tenth[name][0]:.1f} "
              f"| {cpu:.2f} s | {mib:.0f} MiB |")


if __name__ == "__main__":
    main()
