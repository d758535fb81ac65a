#!/usr/bin/env python3
"""Times `tezlens ingest` beside search tools on the same bytes, and checks its row counts.

The corpora are made from the reference data in ../shared, and kept in a cache folder.
"""

import argparse
import contextlib
import gzip
import json
import os
import re
import shlex
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import BinaryIO

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tezlens"
LITERALS = shlex.quote(str(SHARED / "tools/peer-literals.txt"))
VIEWS = ("dags", "vertices", "tasks")
CASES = ("file", "tree", "pipe", "gzip", "sessions", "lab", "memory", "lnav")

Counts = dict[str, int]


def ripgrep() -> str:
    """conda-forge's ripgrep where micromamba can get it, since Debian's is years older."""
    binary = CACHE / "ripgrep/bin/rg"
    if not binary.exists() and shutil.which("micromamba"):
        subprocess.run(["micromamba", "create", "-qy", "-p", str(CACHE / "ripgrep"),
                        "-c", "conda-forge", "ripgrep"], check=True, stdout=sys.stderr)
    if binary.exists():
        return str(binary)
    if not shutil.which("rg"):
        subprocess.run([ROOT / "dev", "need", "ripgrep"], check=True)
    return "rg"


def cached(path: Path, make: Callable[[Path], Counts]) -> Counts:
    """Makes a corpus once, and returns the rows that an ingest of it must give."""
    counts = path.with_name(path.name + ".json")
    if not counts.exists():
        print(f"making {path}", file=sys.stderr)
        counts.write_text(json.dumps(make(path)))
    return json.loads(counts.read_text())


def make_corpus(path: Path, mib: int, *flags: str) -> Counts:
    command = [sys.executable, str(SHARED / "tools/make-corpus"), "--mib", str(mib), *flags]
    return json.loads(subprocess.check_output([*command, str(path)]))


def compress(path: Path, source: Path, counts: Counts) -> Counts:
    with path.open("wb") as out:
        subprocess.run(["gzip", "-c", source], stdout=out, check=True)
    return counts


def session_text(run: Path) -> bytes:
    """A whole session: hive.log, then every container's files as `yarn logs` frames them."""
    text = (run / "hive.log").read_bytes()
    for file in sorted(run.glob("containers/*/*/*")):
        body = file.read_bytes()
        name = file.name.removesuffix(".gz")
        text += f"Container: {file.parent.name} on node1_8041\nLogType:{name}\n".encode()
        text += b"LogContents:\n" + (gzip.decompress(body) if file.suffix == ".gz" else body)
        text += f"\nEnd of LogType:{name}\n\n".encode()
    dump = run / "yarn-logs.txt.gz"
    if dump.exists():
        return (run / "hive.log").read_bytes() + gzip.decompress(dump.read_bytes())
    return text


def make_sessions(path: Path, mib: int) -> Counts:
    """Renumbered copies of ten sessions: newer wordings, hive.log, history files and task logs."""
    text = b"".join(session_text(run) for run in sorted((SHARED / "oracle/runs").iterdir()))
    copies = -(-(mib << 20) // len(text))
    with path.open("wb") as out:
        for copy in range(copies):
            renumbered = text.replace(b"1798195067847", b"%d" % (1700000000000 + copy))
            out.write(renumbered.replace(b"hive_20261225", b"hive_%08d" % copy))
    events = ("DAG", "VERTEX", "TASK")
    return {view: copies * text.count(f"[Event:{event}_FINISHED]".encode())
            for view, event in zip(VIEWS, events)}


def lab_text(recording: Path) -> bytes:
    files = [*recording.glob("hiveserver2.log*"), *sorted(recording.glob("yarn-logs/*"))]
    return b"".join(gzip.decompress(file.read_bytes()) if file.suffix == ".gz"
                    else file.read_bytes() for file in files)


def make_lab(path: Path, mib: int, recordings: list[Path], tezlens: str) -> Counts:
    """Renumbered copies of the lab's recordings. Each copy must give the rows of the first."""
    texts = [lab_text(recording) for recording in recordings]
    cluster, query = re.compile(rb"(?<=_)\d{13}(?=_\d{4})"), re.compile(rb"(?<=_\d{14}_)\w{8}(?=-)")
    # Split once at the ids, so that a copy is only joined.
    parts = [cluster.split(query.sub(b"@QUERY@@", text)) for text in texts]
    copies = -(-(mib << 20) // sum(map(len, texts)))
    database = path.with_suffix(".db")
    database.unlink(missing_ok=True)
    with path.open("wb") as out:
        for copy in range(copies):
            for number, pieces in enumerate(parts, copy * len(parts)):
                text = (b"%d" % (1700000000000 + number)).join(pieces)
                out.write(text.replace(b"@QUERY@@", b"%08x" % number))
            if copy == 0:
                out.flush()
                subprocess.run([tezlens, "ingest", "--db", database, path], check=True,
                               capture_output=True)
    counts = {view: copies * rows for view, rows in count_rows(database, VIEWS).items()}
    database.unlink()
    return counts


def seconds(command: str) -> float:
    began = time.perf_counter()
    subprocess.run(command, shell=True, check=True, executable="bash")
    return time.perf_counter() - began


def count_rows(database: Path, views: Iterable[str]) -> Counts:
    with contextlib.closing(sqlite3.connect(database)) as connection:
        return {v: connection.execute(f"SELECT count(*) FROM {v}").fetchone()[0] for v in views}


def check_rows(database: Path, expected: Counts) -> None:
    wanted = {view: expected[view] for view in VIEWS} | {"vertices WHERE verdict = 'mismatch'": 0}
    found = count_rows(database, wanted)
    if found != wanted:
        sys.exit(f"wrong rows: found {found}, expected {wanted}")


class Bench:
    def __init__(self, tezlens: str, scratch: Path, rounds: int) -> None:
        self.database = scratch / "bench.db"
        self.peak = scratch / "peak"
        self.rounds = rounds
        self.ingest = (f"/usr/bin/time -f %M -o {self.peak} {shlex.quote(tezlens)} ingest "
                       f"--db {self.database} 2>{scratch}/summary")
        # A search tool stops early or prints less if its output is /dev/null.
        self.found = scratch / "found"
        self.sink = f"> {self.found}"

    def peak_mib(self) -> float:
        return int(self.peak.read_text()) / 1024

    def compare(self, title: str, expected: Counts, ours: str, peers: dict[str, str]) -> None:
        """Takes turns, so that the machine's moods fall on all alike. The first round warms up."""
        commands = {"tezlens ingest": ours} | {n: f"{c} {self.sink}" for n, c in peers.items()}
        times: dict[str, list[float]] = {name: [] for name in commands}
        for turn in range(self.rounds + 1):
            self.database.unlink(missing_ok=True)
            for name, command in commands.items():
                self.found.unlink(missing_ok=True)
                slow = turn > 1 and times[name][0] > 3 * times["tezlens ingest"][0]
                if not slow:
                    times[name].append(seconds(command))
            check_rows(self.database, expected)
        medians = {name: statistics.median(each[1:]) for name, each in times.items()}
        stored = count_rows(self.database, (*VIEWS, "attempts", "containers"))
        rows = ", ".join(f"{count:,} {view}" for view, count in stored.items())
        print(f"\n{title}: {rows}; peak {self.peak_mib():.0f} MiB; "
              f"database {self.database.stat().st_size >> 20} MiB")
        for name, median in medians.items():
            ratio = medians["tezlens ingest"] / median
            print(f"  {name:16}{median:7.2f} s   tezlens takes {ratio:.2f}×", flush=True)

    def memory(self, corpus: Path, expected: Counts, copies: int) -> None:
        self.database.unlink(missing_ok=True)
        with subprocess.Popen(self.ingest, shell=True, stdin=subprocess.PIPE) as process:
            assert process.stdin is not None
            for copy in range(copies):
                write_renumbered(corpus, copy, process.stdin)
        check_rows(self.database, {view: copies * expected[view] for view in VIEWS})
        print(f"\n{copies} renumbered copies through a pipe: peak {self.peak_mib():.0f} MiB")


def write_renumbered(corpus: Path, copy: int, out: BinaryIO) -> None:
    with corpus.open("rb") as source:
        while block := source.read(1 << 20) + source.readline():
            out.write(block.replace(b"1700000000000_", b"%d_" % (1700000000000 + copy)))


def compare_lnav(bench: Bench, folder: Path) -> None:
    subprocess.run([ROOT / "dev", "need", "lnav"], check=True)
    small = folder / "corpus-64.log"
    counts = cached(small, lambda path: make_corpus(path, 64))
    query = ";SELECT count(*) FROM all_logs WHERE log_msg_format LIKE '%parallelism set to%'"
    bench.compare("One file of 64 MiB", counts, f"{bench.ingest} {small}",
                  {"lnav, one query": f"HOME={folder} lnav -n -c {shlex.quote(query)} {small}"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(CASES)}; all by default")
    parser.add_argument("--mib", type=int, default=1024, help="size of each corpus")
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--tezlens", default=str(ROOT / "build/tezlens"))
    parser.add_argument("--recordings", nargs="+", type=Path, metavar="FOLDER",
                        default=sorted(ROOT.glob("samples/hive[34]/*")),
                        help="what `./dev lab run` recorded; the samples by default")
    args = parser.parse_args()
    cases = args.cases or CASES
    if not SHARED.exists():
        sys.exit(f"the benchmark needs the reference data in {SHARED}")
    folder = CACHE / "bench"
    folder.mkdir(parents=True, exist_ok=True)
    rg = ripgrep()
    version = subprocess.check_output([rg, "--version"], text=True).splitlines()[0]
    print(f"{version}; {len(os.sched_getaffinity(0))} cores; medians of {args.rounds} runs")
    search = f"{rg} -n -F -f {LITERALS}"
    file, tree, sessions = (folder / f"{name}-{args.mib}" for name in ("file", "tree", "sessions"))
    packed = file.with_suffix(".gz")
    counts = cached(file, lambda path: make_corpus(path, args.mib))

    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        bench = Bench(args.tezlens, Path(scratch), args.rounds)
        grep = f"LC_ALL=C grep -an -F -f {LITERALS}"

        def plain(title: str, path: Path, expected: Counts) -> None:
            bench.compare(title, expected, f"{bench.ingest} {path}",
                          {"ripgrep": f"{search} {path}", "only read": f"wc -l {path}",
                           "grep": f"{grep} {path}"})

        if "file" in cases:
            plain("One file", file, counts)
        if "tree" in cases:
            cached(tree, lambda path: make_corpus(path, args.mib, "--tree"))
            unpack_tree = f"find {tree} -type f -exec gzip -dcf {{}} +"
            bench.compare("A tree of gzip files", counts, f"{bench.ingest} {tree}",
                          {"ripgrep -z": f"{search} -z {tree}",
                           "only read": f"{unpack_tree} | wc -l",
                           "grep": f"{unpack_tree} | {grep}"})
        if "pipe" in cases:
            bench.compare("A pipe", counts, f"cat {file} | {bench.ingest}",
                          {"ripgrep": f"cat {file} | {search}", "only read": f"cat {file} | wc -l",
                           "grep": f"cat {file} | {grep}"})
        if "gzip" in cases:
            cached(packed, lambda path: compress(path, file, counts))
            bench.compare("One gzip file", counts, f"{bench.ingest} {packed}",
                          {"ripgrep -z": f"{search} -z {packed}",
                           "only read": f"gzip -dc {packed} | wc -l",
                           "grep": f"gzip -dc {packed} | {grep}"})
        if "sessions" in cases:
            expected = cached(sessions, lambda path: make_sessions(path, args.mib))
            plain("Whole sessions", sessions, expected)
        if "lab" in cases:
            lab = folder / f"lab-{len(args.recordings)}-{args.mib}"
            expected = cached(lab, lambda path: make_lab(path, args.mib, args.recordings,
                                                         args.tezlens))
            plain(f"{len(args.recordings)} recordings of the lab", lab, expected)
        if "memory" in cases:
            bench.memory(file, counts, 10)
        if "lnav" in cases:
            compare_lnav(bench, folder)
    sample = f"{shlex.quote(args.tezlens)} explain {ROOT}/samples/join > /dev/null"
    print(f"\nexplain on one sample: {statistics.median(seconds(sample) for _ in range(9)):.3f} s")


if __name__ == "__main__":
    main()
