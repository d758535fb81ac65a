"""Logs on S3 give what their local copies give, or an error that names what was not read."""
import dataclasses
import os
import pty
import random
import signal
import subprocess
import threading
import unittest

from harness import command, query
from mock_s3 import error_xml
from mock_server import Reply, broken
from remote_case import APPLICATION, SESSION, BucketCase, large_log, sample_files


def is_download(request):
    return not request.query and request.headers["Range"] != "bytes=0-0"


class Reading(BucketCase):
    def test_a_prefix_gives_the_database_of_its_local_copy(self):
        files = self.put({**sample_files(), "large": large_log()})
        self.put({"logs/": b"", "logs/hadoop_$folder$": b"", "logs": b"", "logs2/x": b"x"}, "")
        self.bucket.page = 7
        self.ingest("s3a://lake/logs")
        self.assert_same_as_local(files)
        self.assertEqual({row[0] for row in query(self.db, "SELECT source FROM sources")},
                         {f"s3://lake/logs/{name}" for name in files})

    def test_an_object_that_changed_since_it_was_listed_is_read_as_it_is_now(self):
        files = sample_files()
        self.put(dict.fromkeys(files, large_log()))

        def replace(request, reply):
            if request.query:
                self.put(files)
            return reply

        self.bucket.fault = replace
        self.ingest("s3://lake/logs")
        self.assert_same_as_local(files)
        self.run_cli("ingest", "--db", self.folder / "local.db", self.folder / "local")
        sizes = "SELECT bytes FROM sources ORDER BY source"
        self.assertEqual(query(self.db, sizes), query(self.folder / "local.db", sizes))

    def test_an_object_needs_no_right_to_list(self):
        self.put(SESSION)
        self.bucket.fault = lambda request, reply: (
            Reply(403, error_xml("AccessDenied")) if request.query else reply)
        self.assertEqual(self.dags("s3://lake/logs/syslog_dag_1798195067847_0009_2"),
                         ["dag_1798195067847_0009_2"])
        self.assert_says(self.ingest("s3://lake/logs", status=3), "s3://lake/logs", "s3:ListBucket")

    def test_local_and_remote_inputs_go_together(self):
        files = self.put(dict(SESSION))
        files["hive.log"] = sample_files()["session/hive.log.gz"]
        (self.folder / "hive.log").write_bytes(files["hive.log"])
        self.ingest("s3://lake/logs/", self.folder / "hive.log")
        self.assert_same_as_local(files)

    def test_a_second_ingest_fetches_only_what_is_new_or_grown(self):
        name = "syslog_dag_1798195067847_0009_2"
        self.put({**SESSION, name: SESSION[name][:SESSION[name].index(b"\n", 9000) + 1]})
        self.ingest("s3://lake/logs", "s3://lake/logs/syslog")
        self.bucket.fetched()
        self.assertIn("7 files unchanged", self.ingest("s3://lake/logs", "s3://lake/logs/syslog"))
        self.assertEqual(self.bucket.fetched(), set())
        files = self.put({**SESSION, "large": large_log()})
        self.ingest("s3://lake/logs")
        self.assertEqual(self.bucket.fetched(), {f"logs/{name}", "logs/large"})
        self.assert_same_as_local(files)

    def test_objects_are_fetched_together(self):
        self.put({f"{number}.log": SESSION["syslog"] for number in range(32)})
        all_asked = threading.Barrier(32, timeout=60)

        def wait(request, reply):
            if is_download(request):
                all_asked.wait()
            return reply

        self.bucket.fault = wait
        self.assertIn("read 32 inputs", self.ingest("s3://lake/logs", "--threads", 1))

    def test_what_cannot_be_meant_is_refused_without_its_secrets(self):
        self.assert_says(self.ingest("s3://lake/none/*.gz", status=3), "none/*.gz", "wildcard")
        for arguments, word in [(["s3://lake/logs", "--follow"], "repeat the ingest"),
                                ([self.folder, "--since", "1d"], "local"),
                                (["gs://lake/logs"], "yarn logs"),
                                (["s3://id:hunter2@lake/logs"], "bucket's name"),
                                ([f"{self.bucket.url}/x?Signature=hunter2"], "curl")]:
            told = self.ingest(*arguments, status=2)
            self.assertIn(word, told)
            self.assertNotIn("hunter2", told)

    def test_a_suggested_command_reaches_the_same_server(self):
        self.put(SESSION)
        told = self.run_cli("explain", "s3://lake/logs", "--endpoint", self.bucket.url, "--id",
                            "dag_1798195067847_0009_99", status=2).stderr
        self.assertIn(f"tezlens list s3://lake/logs --endpoint {self.bucket.url}", told)


class Faults(BucketCase):
    def test_passing_faults_change_nothing(self):
        files = self.put({**sample_files(), "large": large_log()})
        self.bucket.page = 10
        chances = {}
        self.bucket.fault = lambda request, reply: broken(
            chances.setdefault(request.target, random.Random(request.target)), reply)
        self.ingest("s3://lake/logs")
        self.assert_same_as_local(files)
        self.assertTrue(any(request.headers["If-Match"] for request in self.bucket.requests))

    def test_a_transfer_that_keeps_breaking_goes_on_from_where_it_was(self):
        files = self.put({"large": large_log()})
        self.bucket.fault = lambda request, reply: (
            dataclasses.replace(reply, cut=500_000) if is_download(request) else reply)
        self.ingest("s3://lake/logs", AWS_MAX_ATTEMPTS="2")
        self.assert_same_as_local(files)
        self.assertIn("bytes=2000000-", [each.headers["Range"] for each in self.bucket.requests])

    def test_a_server_that_ignores_ranges_is_read_rightly(self):
        files = self.put({"large": large_log()})
        whole = Reply(200, files["large"])
        cuts = iter([1000, 2_000_000])
        self.bucket.fault = lambda request, reply: (
            dataclasses.replace(whole, cut=next(cuts, None)) if is_download(request) else reply)
        self.ingest("s3://lake/logs")
        self.assert_same_as_local(files)

    def test_a_part_never_passes_for_the_whole(self):
        files = self.put({**SESSION, "large": large_log()})
        for name in ["syslog", "large"]:
            part = files[name][:files[name].index(b"\n", 100) + 1]
            etag = {"ETag": self.bucket.objects[f"logs/{name}"][1]}
            for fault in [Reply(200, part, etag), Reply(200, part, has_length=False),
                          Reply(200, files[name], etag, cut=len(part)), Reply(503),
                          Reply(404, error_xml("NoSuchKey")),
                          Reply(403, error_xml("AccessDenied"))]:
                with self.subTest(name=name, fault=fault.status):
                    self.bucket.fault = lambda request, reply: (
                        fault if request.path.endswith(f"/{name}") else reply)
                    told = self.ingest("s3://lake/logs/", status=3, AWS_MAX_ATTEMPTS="2")
                    self.assert_says(told, f"s3://lake/logs/{name}\n", "try:")
            self.bucket.fault = lambda request, reply: reply
            self.ingest("s3://lake/logs")
            self.assert_same_as_local(files)
            self.db.unlink()

    def test_two_versions_are_not_joined(self):
        self.put({"large": large_log()})

        def replace(request, reply):
            if reply.status != 200 or not is_download(request):
                return reply
            self.put({"large": b"\n" + large_log()})
            return dataclasses.replace(reply, cut=100_000)

        self.bucket.fault = replace
        self.assert_says(self.ingest("s3://lake/logs", status=3), "logs/large", "replaced")

    def test_a_page_that_fails_is_named(self):
        self.put(SESSION)
        self.bucket.page = 3
        self.bucket.fault = lambda request, reply: (
            Reply(500) if "continuation-token" in request.query else reply)
        self.assert_says(self.ingest("s3://lake/logs", status=3, AWS_MAX_ATTEMPTS="2"),
                         "cannot list s3://lake/logs/", "HTTP 500", "read 3 inputs")

    def test_a_server_that_has_gone_is_not_waited_for_at_each_object(self):
        self.put({f"{number}.log": b"x" for number in range(400)})
        self.bucket.fault = lambda request, reply: Reply(503) if is_download(request) else reply
        told = self.ingest("s3://lake/logs", status=3, AWS_MAX_ATTEMPTS="3")
        self.assertEqual(told.count("cannot read s3://lake/logs/"), 400)
        self.assertLess(len(self.bucket.requests), 800)

    def test_a_terminal_shows_progress_and_a_signal_ends_the_waiting(self):
        self.put({**SESSION, f"{APPLICATION}.log": b"never sent"})
        released = threading.Event()
        self.addCleanup(released.set)

        def hang(request, reply):
            if APPLICATION in request.path:
                released.wait(120)
            return reply

        self.bucket.fault = hang
        terminal, its_end = pty.openpty()
        self.addCleanup(os.close, terminal)
        process = self.enterContext(subprocess.Popen(
            command("ingest", "--db", self.db, "s3://lake/logs"), stderr=its_end,
            env=self.variables))
        self.addCleanup(process.kill)
        os.close(its_end)
        shown = b""
        while b"% " not in shown:
            shown += os.read(terminal, 1000)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(timeout=50), 3)
        released.set()
        self.bucket.fetched()
        self.ingest("s3://lake/logs")
        self.assertIn(f"logs/{APPLICATION}.log", self.bucket.fetched())


if __name__ == "__main__":
    unittest.main()
