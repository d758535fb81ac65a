"""Starts a stack, runs a scenario, holds tezlens against its truth, and stops the stack."""
import contextlib
import json
import os
import pathlib
import re
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import unittest

from lab import check, install, namespace
from lab.cluster import Lab

STACK = os.environ.get("TEZLENS_LAB_STACK", "hive4")
TEZLENS = os.environ.get("TEZLENS", install.HERE.parents[1] / "build/tezlens")
MASTER = namespace.MASTER
SLEEPER = """
about = "A query that runs for 15 s"
tables.sales = { rows = 3_000, files = 1 }
sessions = [{ sql = "select max(work(amount, 5000)) from sales;" }]
"""


def lab(*words):
    return subprocess.run([sys.executable, "-m", "lab", *map(str, words)], text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)


def on_edge_node(*words, conf=namespace.RUN / "conf"):
    """Runs tezlens in the lab's network."""
    command = Lab().command("env", f"HADOOP_CONF_DIR={conf}", f"YARN_CONF_DIR={conf}", TEZLENS,
                            *words)
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def rows(database):
    with contextlib.closing(sqlite3.connect(database)) as connection:
        return [sorted(connection.execute(f"SELECT * FROM {view}"), key=repr)
                for view in ["dags", "vertices", "tasks", "attempts", "containers", "counters"]]


def processes_of_the_lab():
    """Found by their command lines, not by the namespace that `down` goes by."""
    commands = []
    for file in pathlib.Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            commands.append(file.read_text(errors="replace").replace("\0", " ").strip())
    return [line for line in commands
            if f"{namespace.INSIDE}/jdk-" in line or line.endswith(f" lab {install.CACHE}")]


class EndToEnd(unittest.TestCase):
    def succeeds(self, *words):
        done = lab(*words)
        self.assertEqual(done.returncode, 0, done.stdout)
        return done.stdout

    def read_in_place(self, *words, **options):
        done = on_edge_node(*words, **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def check_a_running_application(self, out):
        def wait_for(pattern, *words, **options):
            while True:
                done = on_edge_node(*words, **options)
                if found := re.search(pattern, done.stdout):
                    self.assertEqual(done.returncode, 0, done.stderr)
                    return found
                self.assertIsNone(recording.poll(), done)
                time.sleep(1)

        (out / "sleeper.toml").write_text(SLEEPER)
        with subprocess.Popen([sys.executable, "-m", "lab", "run", out / "sleeper.toml", "--out",
                               out / "sleeper"], stdin=subprocess.DEVNULL) as recording:
            on_node = wait_for(r":8042/ws/v1/node/containers/container_(\d+_\d+).*syslog_dag",
                               "doctor", "--yarn", f"{MASTER}:8088", conf="/none")
            wait_for("0 of 1 task done, 1 running", "explain", f"application_{on_node[1]}")

    def check_aggregated_logs(self, dag_id, recording, out):
        (shown,) = json.loads(self.read_in_place("explain", dag_id, "--format", "json"))["dags"]
        self.assertEqual((shown["dag_id"], shown["state"]), (dag_id, "SUCCEEDED"))
        self.read_in_place("ingest", "--db", out / "local.db", recording / "ifile")
        for number, words in enumerate([["hdfs:///app-logs"], [f"webhdfs://{MASTER}:9870/app-logs"],
                                        ["--yarn", f"http://{MASTER}:8088", "--since", "1d"]]):
            self.read_in_place("ingest", "--db", out / f"{number}.db", *words,
                               **({"conf": "/none"} if number else {}))
            self.assertEqual(rows(out / f"{number}.db"), rows(out / "local.db"))

    def test_a_scenario_is_explained_rightly_and_nothing_is_left(self):
        out = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        os.environ["NOT_FOR_THE_LOGS"] = "1"
        self.succeeds("up", STACK)
        try:
            self.succeeds("run", "gzip", "--set", "tez.grouping.split-count=1", "--out", out)
            self.assertGreaterEqual(len(processes_of_the_lab()), 10)
            self.assertEqual(self.succeeds("exec", "hostname"), "master.lab.test\n")
            self.assertNotEqual(socket.gethostname(), "master.lab.test")
            scratch = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
            (true_dag,) = json.loads((out / "truth.json").read_text())["dags"]
            with self.subTest("aggregated"):
                self.check_aggregated_logs(true_dag["id"], out, scratch)
            with self.subTest("running"):
                self.check_a_running_application(scratch)
        finally:
            self.succeeds("down")
        self.assertEqual(processes_of_the_lab(), [])

        self.succeeds("check", out, *(f"--form={form}" for form in check.WHOLE | check.PARTIAL))
        (dag,) = json.loads((out / "truth.json").read_text())["dags"]
        self.assertEqual([vertex["name"] for vertex in dag["vertices"]], ["Map 1", "Reducer 2"])
        logs = next(out.glob("yarn-logs/*")).read_text()
        self.assertIn("overridden by config to: 1", logs)
        for private in ("NOT_FOR_THE_LOGS", str(install.CACHE), str(install.HERE)):
            self.assertNotIn(private, logs + (out / "hiveserver2.log").read_text())


if __name__ == "__main__":
    if not os.environ.get("TEZLENS_NEED_LAB"):
        print("skipped: it downloads and starts a cluster; set TEZLENS_NEED_LAB=1 to run it")
        sys.exit(77)
    unittest.main()
