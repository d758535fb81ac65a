"""Inputs that are still being written, and what a terminal shows meanwhile."""
import contextlib
import gzip
import json
import os
import pty
import random
import signal
import sqlite3
import subprocess
import time
import unittest

from harness import SAMPLES, IngestCase, am_log, command, contents, query, renumbered


class Following(IngestCase):
    def setUp(self):
        super().setUp()
        self.logs = self.folder / "logs"
        self.logs.mkdir()
        self.log = self.logs / "am.log"
        self.written = []

    def text(self, run="join"):
        """Another application's log, which the database is then expected to hold."""
        text = renumbered(am_log(run), len(self.written))
        self.written.append(self.folder / f"{len(self.written)}.copy")
        self.written[-1].write_bytes(text)
        return text

    def append(self, text, path=None):
        with open(path or self.log, "ab") as log:
            log.write(text)

    def catch_up(self):
        expected = self.clean(*self.written)
        self.eventually(lambda: contents(self.db) == expected)

    def stop(self, process, how=signal.SIGTERM, status=0):
        process.send_signal(how)
        self.assertEqual(process.wait(60), status)
        self.assertEqual(contents(self.db), self.clean(*self.written))
        return process.stderr.read().decode()

    def test_files_that_grow_by_any_bytes_end_as_if_read_once(self):
        self.written = [self.logs]
        self.log.touch()
        process = self.start("--follow", self.logs)
        chance = random.Random(1)
        texts = {self.log: am_log("session"),
                 self.logs / "hive.log": (SAMPLES / "session" / "hive.log").read_bytes()}
        cuts = {path: [0, *sorted(chance.sample(range(len(text)), 11)), len(text)]
                for path, text in texts.items()}
        for step in range(12):
            for path, text in texts.items():
                self.append(text[cuts[path][step]:cuts[path][step + 1]], path)
            time.sleep(chance.choice([0.1, 0.3, 0.8]))
        self.catch_up()
        self.stop(process, signal.SIGINT)
        self.assertEqual(contents(self.db, True), self.clean(self.logs, positions=True))
        self.assertIn("2 files unchanged", self.ingest(self.logs))

    def test_a_renamed_file_is_read_to_its_end_and_its_successor_from_its_start(self):
        process = self.start("--follow", self.log)
        self.eventually(lambda: True)
        self.append(self.text())
        self.catch_up()
        with open(self.log, "ab", buffering=0) as still_open:
            self.log.rename(self.logs / "am.log.1")
            self.append(self.text())
            still_open.write(self.text())
        self.catch_up()
        self.stop(process)

    def test_a_truncated_file_is_read_from_its_start_and_counts_as_damaged(self):
        self.append(self.text())
        process = self.start("--follow", self.log)
        self.catch_up()
        # Longer than before, shorter, and after a hole, as a writer without O_APPEND leaves it.
        for run, hole in (("session", 0), ("join", 0), ("join", 100_000)):
            self.log.write_bytes(bytes(hole) + self.text(run))
            self.catch_up()
        message = self.stop(process, status=3)
        self.assertEqual(message.count("it was truncated while it was followed"), 3)
        self.assertIn("1 input damaged", message)

    def test_new_files_in_a_folder_are_read_whatever_their_format(self):
        self.db = self.logs / "runs.db"
        self.append(self.text())
        os.utime(self.log, (0, 0))
        os.mkfifo(self.logs / "fifo")
        process = self.start("--follow", self.logs)
        self.catch_up()
        self.append(self.text())
        (self.logs / "new").mkdir()
        self.append(self.text(), self.logs / "new" / "syslog")
        self.append(gzip.compress(self.text()), self.logs / "old.gz")
        self.catch_up()
        self.assertEqual(self.stop(process).count("a FIFO"), 1)
        self.assertEqual(self.count("sources"), 3)

    def test_a_json_document_is_read_whole(self):
        process = self.start("--follow", self.logs)
        self.written = [self.logs]
        self.log.write_text(json.dumps({"entities": [{
            "entitytype": "TEZ_DAG_ID", "entity": "dag_1700000000000_0001_1",
            "otherinfo": {"status": "SUCCEEDED", "startTime": 1, "endTime": 2}}]}, indent=1))
        self.catch_up()
        self.stop(process)

    def test_more_files_than_stay_open(self):
        process = self.start("--follow", self.logs)
        for number in range(140):
            self.append(self.text(), self.logs / str(number))
        self.catch_up()
        self.stop(process)

    def test_an_unfinished_line_is_not_believed(self):
        text = self.text()
        cut = text.index(b"App total resource memory: ") + len(b"App total resource memory: 1")
        self.append(text[:cut])
        process = self.start("--follow", self.log)
        self.eventually(lambda: self.count("sources"))
        process.terminate()
        self.assertEqual(process.wait(60), 0)
        self.assertEqual(query(self.db, "SELECT * FROM headroom"), [])

    def test_signals_in_quick_succession_count_as_one(self):
        self.append(self.text())
        process = self.start("--follow", self.log)
        self.catch_up()
        for _ in range(5):
            process.terminate()
            time.sleep(0.001)
        self.stop(process)

    def test_a_pipe_that_stays_open(self):
        for flags, how in (((), signal.SIGINT), (("--follow",), signal.SIGTERM)):
            process = self.start(*flags, stdin=subprocess.PIPE, bufsize=0)
            for _ in range(2):
                process.stdin.write(self.text())
                self.catch_up()
            process.stdin.write(self.text())
            self.stop(process, how)

    def test_a_pipe_that_stays_open_after_a_few_lines(self):
        process = self.start(stdin=subprocess.PIPE, bufsize=0)
        text = (SAMPLES / "events.log").read_bytes()
        self.assertLess(len(text), 4096)
        process.stdin.write(text)
        self.eventually(lambda: self.count("vertices"))

    def test_a_pause_within_a_wrapped_line_changes_no_explanation(self):
        lines = [line[at:at + 80] + b"\n"
                 for line in (SAMPLES / "events.log").read_bytes().splitlines()
                 for at in range(0, len(line), 80)]
        whole = subprocess.check_output(command("explain"), input=b"".join(lines))
        self.assertIn(b"890 tasks", whole)
        paused = {cut: self.enterContext(subprocess.Popen(
            command("explain"), stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0))
            for cut in range(1, len(lines), 5)}
        for cut, process in paused.items():
            process.stdin.write(b"".join(lines[:cut]))
        time.sleep(1.5)
        for cut, process in paused.items():
            self.assertEqual(process.communicate(b"".join(lines[cut:]))[0], whole, cut)

    def test_another_release_that_opens_the_database_is_named(self):
        self.append(self.text())
        process = self.start("--follow", self.log)
        self.catch_up()
        with contextlib.closing(sqlite3.connect(self.db, timeout=60)) as other, other:
            other.execute("UPDATE cache_state SET version = version + 1")
        self.append(self.text())
        self.assertEqual(process.wait(60), 3)
        self.assertIn(b"another release of tezlens", process.stderr.read())
        self.ingest(self.log)
        self.assertEqual(contents(self.db), self.clean(*self.written))

    def test_files_and_a_pipe_are_not_followed_together(self):
        self.assertIn("a second ingest", self.ingest("--follow", self.logs, "-", status=2))

    def test_progress_is_shown_on_a_terminal_and_erased(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        process = self.start(stdin=subprocess.PIPE, stderr=theirs, bufsize=0,
                             env={**os.environ, "TERM": "xterm"})
        os.close(theirs)
        process.stdin.write(self.text())
        shown = b""
        while b"records" not in shown:
            shown += os.read(ours, 4096)
        process.stdin.close()
        while b"holds 1 DAG" not in shown:
            shown += os.read(ours, 4096)
        self.assertRegex(shown, rb"\r[\d.]+ KiB  [\d.]+ \w+/s  \d+ records\x1b\[K")
        self.assertIn(b"\r\x1b[Ktezlens: read 1 input", shown)


if __name__ == "__main__":
    unittest.main()
