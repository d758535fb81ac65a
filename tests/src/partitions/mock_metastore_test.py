"""The Thrift client against a loopback mock: other releases, other protocols, lost connections."""
import pathlib
import tempfile
import unittest

from mock_metastore import BOOL, DOUBLE, I32, I64, LIST, MAP, STRING, STRUCT, MockMetastore, table
from tables import calendar, partitions, write_tree

NAMES = calendar(2, 5)
# Every kind of value, under ids of Hive 3's SerDe and of no release at all.
STORAGE = {
    5: (BOOL, True),
    7: (STRUCT, {2: (STRING, "a.SerDe"), 4: (STRING, "described"), 7: (I32, 1)}),
    11: (STRUCT, {3: (MAP, (LIST, STRING, [((STRING, ["x"]), "somewhere")]))}),
    98: (LIST, (STRUCT, [{1: (I64, -2**40), 2: (DOUBLE, 0.1)}])),
    99: (LIST, (I32, [])),
}


class Metastore(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        write_tree(self.folder, {f"{name}/f": b"1" for name in NAMES})
        self.mock = self.enterContext(
            MockMetastore(table(f"file:{self.folder}", ["year", "month"], STORAGE)))

    def recover(self, *arguments):
        return partitions("recover", "--metastore", self.mock.url, "--table", "db.t", *arguments)

    def test_each_partition_gets_the_whole_storage_descriptor(self):
        self.assertEqual(self.recover("--apply").returncode, 0)
        self.assertEqual([partition[6][1] for partition in self.mock.partitions.values()],
                         [{**STORAGE, 2: (STRING, f"file:{self.folder}/{n}")} for n in NAMES])

    def test_a_mount_is_listed_and_the_tables_location_registered(self):
        self.mock.table = table("hdfs://cluster/t", ["year", "month"])
        self.assertIn("hadoop fs -ls -R hdfs://cluster/t", self.recover().stderr)
        self.assertEqual(self.recover(self.folder, "--drop").returncode, 2)
        self.recover(self.folder, "--apply")
        self.assertEqual(self.mock.locations[NAMES[0]], f"hdfs://cluster/t/{NAMES[0]}")

    def test_a_lost_connection_is_made_good_by_a_second_run(self):
        self.mock.fault = lambda _: b"" if len(self.mock.names) >= 3 else None
        result = self.recover("--apply", "--batch", 3)
        self.assertEqual(result.returncode, 3)
        self.assertIn("stopped after 3 of 10 changes", result.stderr)
        self.mock.fault = lambda _: None
        self.assertIn("3 already known, 7 added", self.recover("--apply", "--batch", 1).stderr)
        self.assertEqual(sorted(self.mock.names), NAMES)

    def test_other_protocols_are_named(self):
        for reply, cause in [(b"\x04\0\0\0\x13Invalid status -128", "Kerberos, or HiveServer2"),
                             (b"\x04\0\0\0\x13Invalid status -128", "kinit"),
                             (b"\x15\x03\x03\x00\x02\x02\x0a", "it speaks TLS"),
                             (b"HTTP/1.1 400 Bad Request\r\n\r\n", "it speaks HTTP"),
                             (b"", "framed transport")]:
            with self.subTest(cause):
                self.mock.fault = lambda _: reply
                result = self.recover("--apply")
                self.assertEqual((result.returncode, result.stdout), (3, ""))
                self.assertIn(cause, result.stderr)
                self.assertIn("--known FILE", result.stderr)

    def test_a_damaged_reply_writes_nothing(self):
        start = b"\x80\x01\0\x02\0\0\0\x01x\0\0\0\x04"
        for body in [b"\x0f\0\0\x0b\0\0\0\x02\0\0\0\x01a", b"\x0c\0\0" * 500, b"\x63\0\0"]:
            with self.subTest(body[:20]):
                self.mock.fault = lambda call: start + body if "names" in call else None
                result = self.recover("--apply")
                self.assertIn("lost the metastore", result.stderr)
                self.assertEqual((result.returncode, self.mock.names), (3, []))

    def test_a_failed_listing_writes_nothing(self):
        for name in NAMES:
            self.mock.know(name, f"file:{self.folder}/unmounted/{name}")
        self.mock.table = table(f"file:{self.folder}/unmounted", ["year", "month"])
        self.assertEqual(self.recover("--apply", "--drop").returncode, 3)
        (self.folder / "unmounted").mkdir()
        self.assertIn("an empty listing proves nothing", self.recover("--apply", "--drop").stderr)
        self.assertFalse([call for call, _ in self.mock.calls if call.startswith(("add", "drop"))])


if __name__ == "__main__":
    unittest.main()
