"""Runs the program on copies of the samples, and compares databases."""
import contextlib
import os
import pathlib
import re
import sqlite3
import subprocess
import tempfile
import time
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[3]
SAMPLES = ROOT / "samples"
TEZLENS = os.environ.get("TEZLENS", str(ROOT / "build" / "tezlens"))
VIEWS = ["queries", "dags", "vertices", "groupings", "headroom", "pruning", "tasks"]
RUNS = ["auto-reduce", "dynamic-pruning", "failures", "join", "session"]
# Root may read and write anything until it gives up these capabilities.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)


def am_log(run):
    return b"".join(path.read_bytes() for path in sorted((SAMPLES / run).glob("syslog*")))


def renumbered(text, number):
    """The same log, of other applications."""
    return re.sub(rb"(?<=_)\d{13}(?=_\d{4})", b"%d" % (1700000000000 + number), text)


def write_corpus(folder, copies, first=0):
    folder.mkdir()
    text = b"".join(map(am_log, RUNS))
    for number in range(first, first + copies):
        (folder / f"{number:05}.log").write_bytes(renumbered(text, number))
    return folder


def query(database, sql):
    with contextlib.closing(sqlite3.connect(database, timeout=60)) as connection:
        return connection.execute(sql).fetchall()


def contents(database, positions=False):
    """Every public row. With `positions`, also where each number stands, and the sources."""
    selects = [f"SELECT * FROM {view}" for view in VIEWS]
    selects.append("SELECT dag_id, vertex, step, logged, recomputed, verdict FROM checks")
    if positions:
        selects += ["SELECT * FROM checks", "SELECT source, bytes, records, rejected FROM sources"]
    return {(sql, row) for sql in selects for row in enumerated(query(database, sql))}


def enumerated(rows):
    """Numbers equal rows, so that a set still shows a doubled one."""
    seen = {}
    for row in rows:
        seen[row] = seen.get(row, 0) + 1
        yield row, seen[row]


def command(*arguments):
    return [TEZLENS, *map(str, arguments)]


class IngestCase(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.db = self.folder / "runs.db"

    def run_cli(self, *arguments, status=0, prefix=(), **options):
        result = subprocess.run([*prefix, *command(*arguments)], capture_output=True, text=True,
                                stdin=subprocess.DEVNULL, timeout=600, **options)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def ingest(self, *inputs, **options):
        return self.run_cli("ingest", "--db", self.db, *inputs, **options).stderr

    def start(self, *inputs, **options):
        options.setdefault("stderr", subprocess.PIPE)
        process = self.enterContext(
            subprocess.Popen(command("ingest", "--db", self.db, *inputs), **options))
        self.addCleanup(process.kill)
        return process

    def clean(self, *inputs, positions=False):
        """What one undisturbed ingest gives."""
        with tempfile.TemporaryDirectory() as folder:
            self.run_cli("ingest", "--db", f"{folder}/clean.db", *inputs)
            rows = contents(f"{folder}/clean.db", positions)
        self.assertTrue(rows)
        return rows

    def eventually(self, condition):
        deadline = time.monotonic() + 60
        while True:
            with contextlib.suppress(sqlite3.OperationalError):  # The views may not exist yet.
                if self.db.exists() and condition():
                    return
            self.assertLess(time.monotonic(), deadline, "it never happened")
            time.sleep(0.05)

    def count(self, view="dags"):
        return query(self.db, f"SELECT count(*) FROM {view}")[0][0]
