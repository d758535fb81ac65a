"""Holds tezlens against the truth of the recordings in samples/. It needs no Java."""
import gzip
import json
import pathlib
import re
import shutil
import tempfile
import unittest

from lab import check
from lab.samples import SAMPLES
from lab.stacks import STACKS

RECORDINGS = sorted(truth.parent for truth in SAMPLES.glob("*/*/truth.json"))


class Samples(unittest.TestCase):
    def test_every_stack_has_some(self):
        self.assertEqual({recording.parent.name for recording in RECORDINGS}, set(STACKS))

    def test_each_is_explained_as_it_ran(self):
        for recording in RECORDINGS:
            with self.subTest(str(recording)):
                self.assertEqual(check.faults(recording), [])

    def test_none_tells_of_the_machine_that_recorded_it(self):
        text = b"".join(gzip.decompress(log.read_bytes())
                        for recording in RECORDINGS for log in recording.rglob("*.gz"))
        text = text.decode(errors="replace").replace("\\/", "/")
        self.assertEqual(re.findall(r"/root/|/home/\w+|\.cache/|os\.version: \d.*", text), [])
        hosts = set(re.findall(r"\b(?:https?|hdfs|thrift|hive2)://([\w.-]+)", text))
        self.assertIn("master.lab.test", hosts)
        self.assertEqual([host for host in hosts
                          if not host.endswith((".lab.test", ".apache.org", ".slf4j.org"))], [])


class TheCheckFails(unittest.TestCase):
    def setUp(self):
        folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.recording = shutil.copytree(SAMPLES / "hive3/acid-deltas", folder / "recording")
        self.truth = check.truth_of(self.recording)
        self.dag = self.truth["dags"][0]

    def assertFault(self, pattern):
        (self.recording / "truth.json").write_text(json.dumps(self.truth))
        self.assertRegex("\n".join(check.faults(self.recording, ["yarn-logs"])), pattern)

    def rewrite_yarn_logs(self, pattern, replacement):
        (log,) = self.recording.glob("yarn-logs/*")
        text = re.sub(pattern, replacement, gzip.decompress(log.read_bytes()))
        log.write_bytes(gzip.compress(text))

    def test_on_another_count(self):
        self.dag["vertices"][0]["tasks"] = 99
        self.assertFault(r"Map 1 has \d+ tasks, not 99")

    def test_on_another_query(self):
        self.dag["query_id"] = "other"
        self.assertFault(r"has query_id hive_\S+, not other")

    def test_on_a_dag_that_never_ran(self):
        self.truth["dags"].remove(self.dag)
        self.assertFault(f"{self.dag['id']} never ran")

    def test_on_a_mismatch(self):
        self.rewrite_yarn_logs(rb"\d+ available slots", b"77 available slots")
        self.assertFault("Map 1 is mismatch")

    def test_on_a_refused_line(self):
        self.rewrite_yarn_logs(rb"\d+ available slots", b"many available slots")
        self.assertFault("cannot parse")

    def test_on_a_route_that_was_not_taken(self):
        self.truth["missing_evidence"] = ["CUSTOM_EDGE"]
        self.assertFault("no log has 'CUSTOM_EDGE'")

    def test_on_logs_that_are_missing(self):
        shutil.rmtree(self.recording / "yarn-logs")
        self.assertFault("yarn-logs: its files are missing")


if __name__ == "__main__":
    unittest.main()
