"""Starts a stack, runs a scenario, holds tezlens against its truth, and stops the stack."""
import contextlib
import json
import os
import pathlib
import socket
import subprocess
import sys
import tempfile
import unittest

from lab import check, install, namespace

STACK = os.environ.get("TEZLENS_LAB_STACK", "hive4")


def lab(*words):
    return subprocess.run([sys.executable, "-m", "lab", *map(str, words)], text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)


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

    def test_a_scenario_is_explained_rightly_and_nothing_is_left(self):
        out = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        os.environ["NOT_FOR_THE_LOGS"] = "1"
        self.succeeds("up", STACK)
        try:
            self.succeeds("run", "gzip", "--set", "tez.grouping.split-count=1", "--out", out)
            self.assertGreaterEqual(len(processes_of_the_lab()), 10)
            self.assertEqual(self.succeeds("exec", "hostname"), "master.lab.test\n")
            self.assertNotEqual(socket.gethostname(), "master.lab.test")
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
