"""What an ingest leaves behind when things go wrong. TEZLENS_KILLS=50 makes more kills."""
import bz2
import gzip
import io
import json
import lzma
import os
import random
import resource
import shutil
import signal
import subprocess
import tarfile
import time
import unittest
import zipfile

from harness import (RUNS, SAMPLES, UNPRIVILEGED, IngestCase, am_log, contents, query, renumbered,
                     write_corpus)


class Interruptions(IngestCase):
    def assert_sound(self, earlier):
        self.run_cli("sql", "--db", self.db, "SELECT count(*) FROM dags")
        self.assertEqual(query(self.db, "PRAGMA integrity_check"), [("ok",)])
        if earlier:
            self.assertLessEqual(earlier, contents(self.db, True))

    def slow_corpus(self):
        """A folder that takes this build long enough to commit more than once, and its time."""
        copies = 20
        while True:
            corpus = write_corpus(self.folder / f"corpus{copies}", copies)
            began = time.monotonic()
            self.run_cli("ingest", "--db", self.folder / f"{copies}.db", corpus)
            seconds = time.monotonic() - began
            if seconds > 1.2 or copies >= 1280:
                return corpus, seconds
            copies *= 2

    def test_a_kill_at_any_moment_loses_nothing_and_a_rerun_converges(self):
        corpus, seconds = self.slow_corpus()
        chance = random.Random(1)
        expected = [self.clean(*inputs, positions=True)
                    for inputs in ([corpus], [SAMPLES / "join", corpus])]
        kills = 0
        while kills < int(os.environ.get("TEZLENS_KILLS", 4)):
            for path in self.folder.glob("runs.db*"):
                path.unlink()
            earlier = set()
            if kills % 2:
                self.ingest(SAMPLES / "join")
                earlier = contents(self.db, True)
            process = self.start(corpus)
            # Every fourth aims at the making of the database.
            time.sleep(chance.uniform(0, 0.1 if kills % 4 == 0 else seconds))
            process.kill()
            if process.wait() != -signal.SIGKILL:
                continue
            if self.db.exists():
                self.assert_sound(earlier)
            self.ingest(corpus)
            self.assertEqual(contents(self.db, True), expected[kills % 2])
            kills += 1

    def test_a_full_disk_is_named_and_a_rerun_converges(self):
        corpus = write_corpus(self.folder / "corpus", 20)
        self.ingest(SAMPLES / "join")
        earlier = contents(self.db, True)
        for limit in (0, 40_000, 600_000):
            message = self.ingest(corpus, status=3, preexec_fn=lambda: resource.setrlimit(
                resource.RLIMIT_FSIZE, (limit, limit)))
            self.assertIn("free some disk space", message)
            self.assert_sound(earlier)
        self.ingest(corpus)
        self.assertEqual(contents(self.db, True),
                         self.clean(SAMPLES / "join", corpus, positions=True))

    def test_two_ingests_take_turns_while_readers_work(self):
        corpus, _ = self.slow_corpus()
        other = write_corpus(self.folder / "other", 20, first=10)
        writers = [self.start(corpus), self.start(other)]
        self.eventually(lambda: True)
        counts = []
        while not counts or any(writer.poll() is None for writer in writers):
            rows = self.run_cli("sql", "--db", self.db, "--format", "json",
                                "SELECT count(*) AS n FROM dags").stdout
            counts.append(json.loads(rows)[0]["n"])
        self.assertEqual([writer.wait() for writer in writers], [0, 0])
        self.assertEqual(counts, sorted(counts))
        self.assertEqual(contents(self.db, True), self.clean(corpus, other, positions=True))

    def test_an_ingest_that_never_pauses_lets_another_in(self):
        corpus = write_corpus(self.folder / "corpus", 10)
        endless = self.enterContext(subprocess.Popen(
            ["sh", "-c", 'while cat "$0"/*; do :; done', corpus], stdout=subprocess.PIPE))
        self.addCleanup(endless.kill)
        busy = self.start(stdin=endless.stdout)
        self.eventually(self.count)
        self.ingest(SAMPLES / "join")
        self.assertIsNone(busy.poll())
        self.assertLessEqual(self.clean(SAMPLES / "join"), contents(self.db))


class Permissions(IngestCase):
    def setUp(self):
        super().setUp()
        probe = self.folder / "probe"
        probe.touch(0)
        if UNPRIVILEGED and not (shutil.which("setpriv") and subprocess.run(
                [*UNPRIVILEGED, "test", "!", "-r", probe]).returncode == 0):
            self.skipTest("cannot give up root's right to all files")

    def test_a_read_only_folder_can_be_queried_but_not_added_to(self):
        self.ingest(SAMPLES / "join")
        before = self.db.read_bytes()
        self.folder.chmod(0o555)
        self.addCleanup(self.folder.chmod, 0o755)
        for mode in (0o600, 0o400):
            self.db.chmod(mode)
            message = self.ingest(SAMPLES / "session", status=3, prefix=UNPRIVILEGED)
            self.assertRegex(message, "try: .* folder .* (write|written) to")
            self.assertIn("Map 1", self.run_cli("explain", "--db", self.db,
                                                prefix=UNPRIVILEGED).stdout)
        self.run_cli("ingest", "--db", self.folder / "new.db", SAMPLES, status=3,
                     prefix=UNPRIVILEGED)
        self.assertEqual(self.db.read_bytes(), before)

    def test_what_is_no_log_in_a_folder_is_skipped_with_a_note(self):
        logs = shutil.copytree(SAMPLES / "join", self.folder / "logs")
        os.mkfifo(logs / "fifo")
        (logs / "loop").symlink_to(".")
        (logs / "self").symlink_to("self")
        message = self.ingest(logs)
        for name in ("fifo", "loop", "self"):
            self.assertIn(f"skipped {logs / name}: ", message)
        self.assertEqual(contents(self.db), self.clean(SAMPLES / "join"))


class Refusals(IngestCase):
    def assert_refused(self, cause):
        before = self.db.read_bytes()
        self.assertIn(cause, self.ingest(SAMPLES / "session", status=3))
        self.assertIn(cause, self.run_cli("explain", "--db", self.db, status=3).stderr)
        self.assertEqual(self.db.read_bytes(), before)
        self.assertEqual(list(self.folder.iterdir()), [self.db])

    def test_a_newer_format(self):
        self.ingest(SAMPLES / "join")
        query(self.db, "PRAGMA user_version = 99")
        self.assert_refused("it has format 99")

    def test_another_programs_database(self):
        query(self.db, "CREATE TABLE theirs (x)")
        self.assert_refused("another program's")

    def test_a_log_given_as_the_database(self):
        self.db.write_bytes(am_log("join"))
        self.assert_refused("not a database")
        self.db.write_bytes(b"x")
        self.ingest(SAMPLES / "join", status=3)
        self.assertEqual(self.db.read_bytes(), b"x")


def tarred(text):
    with io.BytesIO() as out:
        with tarfile.open(fileobj=out, mode="w") as archive:
            entry = tarfile.TarInfo("log")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text))
        return out.getvalue()


def zipped(text):
    with io.BytesIO() as out:
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("log", text)
        return out.getvalue()


class Inputs(IngestCase):
    def test_a_truncated_file_gives_its_start_and_stops_no_other(self):
        text = b"".join(renumbered(am_log("join"), number) for number in range(12))
        codecs = {
            "gz": gzip.compress, "bz2": lambda text: bz2.compress(text, 1), "xz": lzma.compress,
            "zst": lambda text: subprocess.check_output(["zstd", "-c"], input=text),
            "tar": tarred, "zip": zipped}
        for name, pack in codecs.items():
            with self.subTest(name):
                self.db = self.folder / f"{name}.db"
                packed, path = pack(text), self.folder / f"log.{name}"
                path.write_bytes(packed[:len(packed) * 9 // 10])
                self.assertIn(str(path), self.ingest(path, SAMPLES / "session", status=3))
                rows = contents(self.db)
                self.assertLessEqual(self.clean(SAMPLES / "session"), rows)
                self.assertTrue(query(self.db, "SELECT 1 FROM dags WHERE dag_id LIKE 'dag_1700%'"))
                self.ingest(path, status=3)
                path.write_bytes(packed)
                self.ingest(path)
                self.assertEqual(contents(self.db), self.clean(path, SAMPLES / "session"))

    def test_a_line_over_the_limit_is_skipped_and_counted(self):
        path = self.folder / "long.log"
        for size, rejected in ((64 << 20, 0), ((64 << 20) + 1, 1)):
            path.write_bytes(am_log("join") + b"x" * size + b"\n" + am_log("session"))
            message = self.ingest(path, status=3 * rejected)
            self.assertEqual("skipped 1 line over the limit of 64.0 MiB" in message, rejected == 1)
            self.assertNotIn("shows where", message)
            self.assertEqual(query(self.db, "SELECT max(rejected) FROM sources"), [(rejected,)])
        path.write_bytes(am_log("join") + am_log("session"))
        self.assertEqual(contents(self.db), self.clean(path))

    def test_only_changed_files_are_read_again(self):
        logs = shutil.copytree(SAMPLES / "join", self.folder / "logs")
        self.db = logs / "runs.db"
        self.assertIn("read 3 inputs", self.ingest(logs))
        self.assertRegex(self.ingest(logs), "read 0 inputs.* 3 files unchanged")
        with open(logs / "syslog", "ab") as log:
            log.write(b"one more line\n")
        self.assertRegex(self.ingest(logs), "read 1 input .* 2 files unchanged")

    def test_a_file_that_was_read_at_any_length_ends_as_if_read_once(self):
        chance = random.Random(1)
        texts = {run: am_log(run) for run in RUNS}
        texts.update({f"{run}.hive": (SAMPLES / run / "hive.log").read_bytes() for run in RUNS})
        logs = self.folder / "logs"
        logs.mkdir()
        (logs / "constant").write_bytes(renumbered(am_log("join"), 1))
        steps = 25
        cuts = {name: sorted(chance.sample(range(len(text)), steps)) + [len(text)]
                for name, text in texts.items()}
        for step in range(steps + 1):
            for name, text in texts.items():
                (logs / name).write_bytes(text[:cuts[name][step]])
            self.ingest(logs)
        self.assertEqual(contents(self.db, True), self.clean(logs, positions=True))

    def test_rows_that_are_derived_again_leave_none_behind(self):
        lines = am_log("session").splitlines(keepends=True)
        log = self.folder / "am.log"
        for end in (len(lines) // 3, len(lines) // 2, len(lines)):
            log.write_bytes(b"".join(lines[:end]))
            self.ingest(log)
        for view, table in (("checks", "check_rows"), ("tasks", "task_rows")):
            self.assertGreater(self.count(view), 0)
            self.assertEqual(self.count(view), self.count(table))

    def test_an_id_that_was_cut_leaves_no_row_behind(self):
        path = self.folder / "log"
        for text, end in (((SAMPLES / "join" / "hive.log").read_bytes(), b"Query ID = hive_20"),
                          (am_log("join"), b"RootInputVertexManager for ver")):
            self.db.unlink(missing_ok=True)
            for size in (text.index(end) + len(end), len(text)):
                path.write_bytes(text[:size])
                self.ingest(path)
            self.assertEqual(contents(self.db), self.clean(path))

    def test_a_run_with_no_id_gives_way_to_its_dag_but_outlives_a_rotation(self):
        lines = am_log("join").splitlines(keepends=True)
        nameless = b"".join(line for line in lines if b"Desired numSplits" in line)
        named = next(line for line in lines if b"Event:DAG_FINISHED" in line)
        path = self.folder / "am.log"
        for later, anonymous in ((nameless + named, 0), (am_log("session"), 1)):
            self.db = self.folder / f"{anonymous}.db"
            for text in (nameless, later):
                path.write_bytes(text)
                self.ingest(path)
            self.assertEqual(self.count("dags WHERE dag_id LIKE 'anon%'"), anonymous)


if __name__ == "__main__":
    unittest.main()
