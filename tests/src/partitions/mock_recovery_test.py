"""Recovery against a mock metastore: stored locations, refusals and stale listings."""
import json
import os
import pathlib
import shutil
import tempfile
import time
import unittest

from mock_metastore import STRING, MockMetastore, table
from mock_s3 import MockS3
from tables import partitions, write_tree


class Recovery(unittest.TestCase):
    def setUp(self):
        self.top = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.folder = self.top / "t"
        self.root = f"file:{self.folder}"
        self.mock = self.enterContext(MockMetastore(table(self.root, ["p"])))

    def write(self, *directories):
        write_tree(self.folder, {f"{directory}/f": b"1" for directory in directories})

    def apply(self, *arguments):
        return partitions("recover", "--metastore", self.mock.url, "--table", "db.t", "--apply",
                          *arguments)

    def calls(self, method):
        return [call for call, _ in self.mock.calls].count(method)

    def listing(self, root, *directories):
        path = self.top / "listing.txt"
        path.write_text("".join(f"drwxr-xr-x   - u g 0 2024-03-01 10:31 {root}/{directory}\n"
                                for directory in directories))
        return path

    def test_a_directory_in_use_is_not_added_however_its_url_is_spelt(self):
        self.write("p=1", "p=2", "p=3", "p=4", "p=5")
        self.mock.know("p=11", f"file://{self.folder}/p=1/")
        self.mock.know("p=12", f"{self.folder}/p=2")
        self.mock.know("p=3", f"{self.root}/p=4")
        self.mock.know("p=15", f"hdfs://other{self.folder}/p=5")
        result = self.apply("--drop")
        self.assertEqual((result.returncode, result.stdout), (0, "add\tp=5\n"))

    def test_a_filter_does_not_hide_who_uses_a_directory(self):
        self.write("p=1", "p=2")
        self.mock.know("p=2", f"{self.root}/p=1")
        self.assertIn("1 already known, 0 added", self.apply("--filter", "p=1").stderr)

    def test_no_location_is_read_when_names_and_directories_agree(self):
        self.write("p=1")
        self.mock.know("p=1", f"{self.root}/p=1")
        self.assertIn("1 already known", self.apply().stderr)
        self.assertEqual(self.calls("get_partitions_by_names"), 0)

    def test_a_directory_that_no_partition_can_have_is_withheld(self):
        self.write("p=01", "p=1", "p=02", "p=3/run")
        self.mock.know("p=1", f"{self.root}/p=01")
        self.mock.know("p=2", f"{self.root}/p=2")
        self.mock.know("p=9", f"{self.root}/p=3/run")
        result = self.apply("--drop")
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        for note in ["withheld p=1: it is the same partition as p=01",
                     "withheld p=02: it is the same partition as p=2, whose directory",
                     "withheld p=3: p=9 is stored inside it"]:
            self.assertIn(note, result.stderr)

    def test_a_timestamp_is_spelt_as_the_servers_release_spells_it(self):
        self.write("p=2024-1-5 10%3A00%3A00")
        for catalog, fraction in [({}, ".0"), ({17: (STRING, "hive")}, "")]:
            self.mock.partitions.clear()
            self.mock.table = {**table(self.root, ["p:timestamp"]), **catalog}
            self.apply()
            self.assertEqual(self.mock.locations, {
                f"p=2024-01-05 10%3A00%3A00{fraction}": f"{self.root}/p=2024-1-5 10%3A00%3A00"})

    def test_refused_partitions_are_named_and_the_rest_added(self):
        self.write(*(f"p={n}" for n in range(100, 300)))
        # One in each batch, and a run of them at the start.
        culprits = [f"p={n}" for n in [*range(100, 130), 257]]
        self.mock.refuses = culprits.__contains__
        result = self.apply("--format", "json")
        done = json.loads(result.stdout)
        self.assertEqual((result.returncode, len(self.mock.names)), (3, 169))
        self.assertEqual([added["name"] for added in done["add"]], sorted(self.mock.names))
        self.assertEqual(done["withheld"], [
            {"directory": name, "message": "the metastore refused it: No room"}
            for name in culprits])

    def test_a_refused_drop_stops_no_other(self):
        self.write("p=0")
        for n in range(6):
            self.mock.know(f"p={n}", f"{self.root}/p={n}")
        self.mock.refuses = "p=2".__eq__
        result = self.apply("--drop")
        self.assertEqual((result.returncode, self.mock.names), (3, ["p=0", "p=2"]))
        self.assertIn("withheld p=2: the metastore refused to drop it: In use", result.stderr)

    def test_a_server_that_refuses_everything_is_not_asked_for_each(self):
        self.write(*(f"p={n}" for n in range(300)))
        self.mock.refuses = lambda _: True
        result = self.apply()
        self.assertEqual((result.returncode, result.stdout), (3, ""))
        self.assertIn("No room", result.stderr)
        self.assertLess(self.calls("add_partitions_req"), 25)

    def test_a_directory_deleted_since_the_listing_is_not_added(self):
        self.write("p=1", "p=2")
        shutil.rmtree(self.folder / "p=2")
        result = self.apply("--listing", self.listing(self.root, "p=1", "p=2"))
        self.assertEqual((result.returncode, self.mock.names), (1, ["p=1"]))
        self.assertIn("withheld p=2: it is in the listing, but has been deleted", result.stderr)

    def test_a_listing_of_s3_is_checked_against_s3(self):
        self.mock.table = table("s3a://lake/t", ["p", "q"])
        saved = self.listing("s3a://lake/t", "p=1/q=1", "p=1/q=2", "p=2/q=1")
        with MockS3(["t/p=1/q=1/f", "t/p=1/q=20/f"]) as s3:
            self.apply("--listing", saved, "--endpoint", s3.url)
        self.assertEqual(self.mock.names, ["p=1/q=1"])

    def test_a_listing_that_cannot_be_checked_must_be_fresh(self):
        self.mock.table = table("hdfs://nn/t", ["p"])
        saved = self.listing("hdfs://nn/t", "p=1")
        os.utime(saved, (0, time.time() - 3600))
        result = self.apply("--listing", saved)
        self.assertEqual((result.returncode, self.mock.names), (2, []))
        self.assertIn("60 minutes old", result.stderr)
        saved.touch()
        self.assertEqual((self.apply("--listing", saved).returncode, self.mock.names), (0, ["p=1"]))

    def test_no_ddl_is_written_for_a_transactional_table(self):
        def ddl(*arguments):
            return partitions("recover", self.folder, "--table", "t", "--known", os.devnull,
                              *arguments)

        for inside, refused in [("base_0000002", True), ("base_0000002_v0000031", True),
                                ("delta_0000001_0000001_0000", True),
                                ("delete_delta_0000003_0000005", True),
                                ("delta_1", False), ("base_0000002.bak", False)]:
            self.write(f"p=1/{inside}")
            for route in [[], ["--listing", self.listing(self.root, "p=1", f"p=1/{inside}")]]:
                with self.subTest(inside=inside, route=route):
                    result = ddl(*route)
                    self.assertEqual((result.returncode, "ADD" in result.stdout),
                                     (3, False) if refused else (0, True))
                    self.assertEqual(f"p=1/{inside} shows that it is trans" in result.stderr,
                                     refused)
                    self.assertIn("ADD", ddl(*route, "--external").stdout)
            shutil.rmtree(self.folder)


if __name__ == "__main__":
    unittest.main()
