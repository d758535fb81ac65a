"""Runs the program with none of this machine's AWS, Hadoop or Kerberos settings."""
import gzip
import json
import random

from harness import ROOT, RUNS, SAMPLES, IngestCase, contents
from mock_bucket import MockBucket
from tables import VARIABLES, write_tree

DAY = 86400
APPLICATION = "application_1798195067847_0009"
SESSION = {path.name: path.read_bytes() for path in sorted((SAMPLES / "session").glob("syslog*"))}


def sample_files():
    """Plain and compressed logs, awkward names, an empty file, and Hadoop's own formats."""
    files = {"empty": b"", "a b+c%41/é;=&?#.log": (SAMPLES / "events.log").read_bytes()}
    for run in RUNS:
        for path in (SAMPLES / run).iterdir():
            files[f"{run}/{path.name}.gz"] = gzip.compress(path.read_bytes(), 1, mtime=0)
    for path in (ROOT / "tests/parsers/input/hadoop").glob("*.ifile"):
        if "interrupted" not in path.name:
            files[f"hadoop/{path.name}"] = path.read_bytes()
    return files


def large_log():
    """Too large to be fetched ahead, with its records at both ends."""
    filler = random.Random(1).randbytes(1_200_000).hex("\n", 60).encode() + b"\n"
    first, *others = SESSION.values()
    return first + filler + b"".join(others)


class RemoteCase(IngestCase):
    def setUp(self):
        super().setUp()
        self.variables = dict(VARIABLES)

    def run_cli(self, *arguments, status=0, **variables):
        return super().run_cli(*arguments, status=status, env={**self.variables, **variables})

    def assert_same_as_local(self, files):
        write_tree(self.folder / "local", files)
        self.assertEqual(contents(self.db), self.clean(self.folder / "local"))

    def dags(self, *arguments, **options):
        explained = self.run_cli("explain", "--format", "json", *arguments, **options)
        return [dag["dag_id"] for dag in json.loads(explained.stdout)["dags"]]

    def assert_says(self, text, *words):
        for word in words:
            self.assertIn(word, text)


class BucketCase(RemoteCase):
    def setUp(self):
        super().setUp()
        self.bucket = self.enterContext(MockBucket())
        self.variables["AWS_ENDPOINT_URL"] = self.bucket.url

    def put(self, files, prefix="logs/", modified=None):
        for name, content in files.items():
            self.bucket.put(prefix + name, content, modified)
        return files
