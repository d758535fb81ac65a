"""Recovery into a mock of Glue that pages, throttles and keeps AWS's limits."""
import itertools
import json
import shutil
import unittest

from mock_glue import MockGlue, glue_error
from remote_case import RemoteCase
from tables import calendar, write_tree

NAMES = calendar(3, 90)
STORAGE = {"Columns": [{"Name": "c", "Type": "int", "Comment": "é \"x\""}], "Compressed": False,
           "NumberOfBuckets": -1, "SerdeInfo": {"Parameters": {"field.delim": "\x01"}}}


class Glue(RemoteCase):
    def setUp(self):
        super().setUp()
        write_tree(self.folder, {f"{name}/": b"" for name in NAMES})
        self.location = f"file:{self.folder}"
        self.glue = self.enterContext(MockGlue({
            "PartitionKeys": [{"Name": "year", "Type": "int"}, {"Name": "month", "Type": "string"}],
            "StorageDescriptor": {**STORAGE, "Location": self.location}}))
        self.glue.page = 20
        self.variables["AWS_ENDPOINT_URL"] = self.glue.url

    def recover(self, *arguments, table="db.t", **options):
        return self.run_cli("partitions", "recover", "--glue", "--table", table, *arguments,
                            **options)

    def names(self):
        return sorted("year={}/month={}".format(*values) for values in self.glue.partitions)

    def test_it_adds_and_drops_within_the_limits(self):
        self.assertEqual(len(self.recover().stdout.splitlines()), len(NAMES))
        self.assertEqual(self.names(), [])
        self.recover("--apply", "--batch", 1000, "--connections", 16)
        self.assertEqual(self.names(), NAMES)
        self.assertEqual(self.glue.partitions["1990", "1"]["StorageDescriptor"],
                         {**STORAGE, "Location": f"{self.location}/year=1990/month=1"})
        self.assertIn("270 already known, 0 added", self.recover("--apply").stderr)
        self.assertEqual(len(self.glue.calls("BatchCreatePartition")), 3)

        shutil.rmtree(self.folder / "year=1990")
        self.glue.partitions["1990", "1"]["StorageDescriptor"]["Location"] = "file:/elsewhere"
        self.assertIn("89 dropped", self.recover("--apply", "--drop").stderr)
        self.assertEqual(self.names(), NAMES[:1] + NAMES[90:])
        self.assertEqual(len(self.glue.calls("BatchDeletePartition")), 4)

    def test_throttling_and_partly_failed_batches_change_nothing(self):
        faults = itertools.cycle([None, None, glue_error("ThrottlingException"), None, None,
                                  glue_error("InternalServiceException", 500)])
        # The call has been carried out by then, as when its reply is lost.
        self.glue.fault = lambda _, reply: next(faults) or reply
        tries = {}
        self.glue.entry_fault = lambda values: values[1].endswith("7") and next(tries.setdefault(
            tuple(values), iter(["OperationTimeoutException"] * 2)), None)
        self.assertIn("270 added", self.recover("--apply").stderr)
        self.assertEqual(self.names(), NAMES)

    def test_a_refused_partition_is_withheld_and_the_rest_added(self):
        self.glue.entry_fault = lambda values: values == ["1991", "5"] and "InvalidInputException"
        plan = json.loads(self.recover("--apply", "--format", "json", status=3).stdout)
        self.assertEqual([each["directory"] for each in plan["withheld"]], ["year=1991/month=5"])
        self.assertIn("InvalidInputException: not this one", plan["withheld"][0]["message"])
        self.assertEqual(self.names(), [name for name in NAMES if name != "year=1991/month=5"])

    def test_lasting_throttling_stops_it(self):
        self.glue.entry_fault = lambda values: values[1] == "5" and "ThrottlingException"
        self.assert_says(self.recover("--apply", status=3, AWS_MAX_ATTEMPTS="2").stderr,
                         "ThrottlingException", "running it again does the rest")

    def test_errors_name_their_cause(self):
        self.assertIn("--table", self.recover(table="db.none", status=3).stderr)
        self.assertIn("--region", self.recover(status=2, AWS_REGION="").stderr)
        self.glue.fault = lambda request, reply: (
            glue_error("AccessDeniedException") if b"NextToken" in request.body else reply)
        self.recover("--apply", table="123456789012.db.t")
        self.assertEqual(self.glue.calls("BatchCreatePartition")[0]["CatalogId"], "123456789012")
        self.assertIn("glue:GetPartitions", self.recover("--apply", "--drop", status=3).stderr)
        self.glue.table["Parameters"] = {"transactional": "true"}
        self.assertIn("transactional", self.recover(status=3).stderr)


if __name__ == "__main__":
    unittest.main()
