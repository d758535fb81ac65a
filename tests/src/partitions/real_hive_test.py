"""Recovery judged by Hive 2.3's own SQL driver: it runs our DDL, and reads the table's rows."""
import itertools
import pathlib
import shutil
import tempfile
import unittest

import real_servers
from real_servers import METASTORE, QUICK_START
from tables import partitions, write_tree

# For each type, directories and the names that Hive's ADD PARTITION gives them. The last is
# deleted in the tests that drop.
TYPES = {
    "tinyint": {"-07": "-7", "1": "1"},
    "smallint": {"+4": "4", "1": "1"},
    "int": {"03": "3", "1": "1"},
    "bigint": {"09007199254740993": "9007199254740993", "9007199254740992": "9007199254740992"},
    "decimal(5,2)": {"1.50": "1.5", "9.995": "10", "2e1": "20", "-0.0": "0", "7.25": "7.25"},
    "float": {"1": "1.0", "16777217": "1.6777216E7", "2.5": "2.5"},
    "double": {"1": "1.0", "0.0001": "1.0E-4", "10000000": "1.0E7", "2.5": "2.5"},
    "boolean": {"True": "true"},
    "date": {"2024-1-5": "2024-01-05", "2024-03-05 10%3A00%3A00": "2024-03-05",
             "2024-01-06": "2024-01-06"},
    "timestamp": {"2024-01-05 10%3A00%3A00": "2024-01-05 10%3A00%3A00.0",
                  "2024-1-6 1%3A2%3A3.50": "2024-01-06 01%3A02%3A03.5",
                  "2024-01-07": "2024-01-07 00%3A00%3A00.0"},
    "char(3)": {"a": "a  ", "bcdef": "bcd", "z": "z  "},
    "varchar(3)": {"bcdef": "bcd", "z": "z"},
    "string": {"03": "03", "false": "false", "it's;$x": "it%27s;$x", "S%C3%A3o": "São", "z": "z"},
}
DEFAULT = "__HIVE_DEFAULT_PARTITION__"


class Table:
    """An external table with one row in each directory."""
    numbers = itertools.count()

    def __init__(self, test, columns, directories):
        self.hive, self.name = test.hive, f"t{next(self.numbers)}"
        self.folder = test.folder / self.name
        self.hive(f"CREATE EXTERNAL TABLE {self.name} (id int) PARTITIONED BY ({columns}) "
                  f"LOCATION 'file:{self.folder}'")
        write_tree(self.folder, {f"{directory}/data": f"{number}\n".encode()
                                 for number, directory in enumerate(directories)})

    def alter(self, change):
        self.hive(f"ALTER TABLE {self.name} {change}")

    def names(self):
        return sorted(self.hive(f"SHOW PARTITIONS {self.name}"))

    def ids(self, where=""):
        return sorted(map(int, self.hive(f"SELECT id FROM {self.name} {where}")))

    def apply(self, *arguments):
        return partitions("recover", "--metastore", METASTORE, "--table", self.name, "--apply",
                          *arguments)

    def run_ddl(self, *arguments):
        known = self.folder.with_suffix(".txt")
        known.write_text("".join(f"{name}\n" for name in self.names()))
        result = partitions("recover", self.folder, "--table", self.name, "--known", known,
                            "--drop", "--external", *arguments)
        for statement in result.stdout.split(";\n")[:-1]:
            self.hive(statement)
        return result


class Recovery(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.folder = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.enterClassContext(real_servers.metastore(cls.folder, QUICK_START))
        cls.hive = staticmethod(cls.enterClassContext(real_servers.hive(cls.folder)))

    def assert_quiet(self, result):
        self.assertEqual((result.returncode, result.stdout), (0, ""), result.stderr)

    def check_every_type(self, recover):
        for kind, stored in TYPES.items():
            with self.subTest(kind):
                table = Table(self, f"p {kind}", [f"p={value}" for value in stored])
                self.assertEqual(recover(table, kind).returncode, 0)
                self.assertEqual(table.names(), sorted(f"p={name}" for name in stored.values()))
                self.assertEqual(table.ids(), list(range(len(stored))))
                if len(stored) > 1:
                    shutil.rmtree(table.folder / f"p={list(stored)[-1]}")
                    self.assertEqual(recover(table, kind).returncode, 0)
                    self.assertEqual(len(table.names()), len(stored) - 1)
                    self.assertEqual(table.ids(), list(range(len(stored) - 1)))
                self.assert_quiet(recover(table, kind))

    def test_apply_stores_hives_names_and_converges(self):
        self.check_every_type(lambda table, _: table.apply("--drop"))

    def test_ddl_with_types_converges(self):
        self.check_every_type(lambda table, kind: table.run_ddl("--columns", f"p:{kind}"))

    def test_what_hive_added_is_neither_dropped_nor_added_again(self):
        for kind, stored in TYPES.items():
            with self.subTest(kind):
                table = Table(self, f"p {kind}", [f"p={value}" for value in stored])
                table.run_ddl()
                names = table.names()
                self.assertNotIn("DROP", table.run_ddl().stdout)
                self.assert_quiet(table.apply("--drop"))
                self.assertEqual((table.names(), table.ids()), (names, list(range(len(stored)))))

    def test_a_renamed_partition_keeps_its_directory_to_itself(self):
        table = Table(self, "p string", ["p=old", "p=other", "p=new"])
        table.alter("ADD PARTITION (p='old')")
        table.alter("PARTITION (p='old') RENAME TO PARTITION (p='renamed')")
        self.assertEqual(table.ids(), [0])
        self.assertEqual(table.apply("--drop").stdout, "add\tp=new\nadd\tp=other\n")
        self.assertEqual(table.ids(), [0, 1, 2])
        self.assert_quiet(table.apply("--drop"))

    def test_a_later_add_partition_makes_no_duplicate(self):
        table = Table(self, "month int", ["month=03"])
        table.apply()
        table.alter(f"ADD IF NOT EXISTS PARTITION (month='03') "
                    f"LOCATION 'file:{table.folder}/month=03'")
        self.assertEqual((table.names(), table.ids("WHERE month=3")), (["month=3"], [0]))

    def test_a_reserved_value_stops_no_other_statement(self):
        table = Table(self, "p string", [f"p={DEFAULT}", "p=a_INTERMEDIATE_ARCHIVED", "p=a"])
        table.alter("ADD PARTITION (p='gone')")
        shutil.rmtree(table.folder / "p=gone")
        result = table.run_ddl()
        self.assertEqual((result.returncode, table.names(), table.ids()), (1, ["p=a"], [2]))
        self.assertIn(f"withheld p={DEFAULT}: Hive's ADD PARTITION refuses", result.stderr)
        table.apply()
        self.assertEqual(table.ids(), [0, 1, 2])
        self.assert_quiet(table.run_ddl())

    def test_false_is_not_stored_as_true(self):
        table = Table(self, "p boolean", ["p=False", "p=True"])
        self.assertIn("withheld p=False", table.run_ddl().stderr)
        self.assertEqual((table.names(), table.ids()), (["p=true"], [1]))
        table.run_ddl("--columns", "p:boolean")
        self.assertEqual((table.names(), table.ids()), (["p=false", "p=true"], [0, 1]))

    def test_a_drop_takes_no_live_partition_with_it(self):
        for kind, live, gone in [("boolean", "true", "false"), ("boolean", "false", "true"),
                                 ("boolean", "True", "False"), ("int", "abc", DEFAULT),
                                 ("int", "1", "abc")]:
            table = Table(self, f"p {kind}", [f"p={live}", f"p={gone}"])
            self.hive(f"MSCK REPAIR TABLE {table.name}")
            shutil.rmtree(table.folder / f"p={gone}")
            with self.subTest(gone=gone, live=live):
                table.run_ddl("--columns", f"p:{kind}")
                if kind == "boolean":
                    table.run_ddl()
                self.assertEqual(table.ids(), [0])
                table.apply("--drop")
                self.assertEqual(table.names(), [f"p={live}"])

    def test_a_name_that_is_too_long_stops_no_other(self):
        long = "/".join(f"{column}={'x' * 200}" for column in "abcd")
        for route in [Table.apply, Table.run_ddl]:
            table = Table(self, "a string, b string, c string, d string",
                          [long, "a=1/b=1/c=1/d=1", "a=z/b=1/c=1/d=1"])
            result = route(table)
            self.assertNotEqual(result.returncode, 0)
            self.assertRegex(result.stderr, f"withheld {long}: .*longer than 767")
            self.assertEqual(table.ids(), [1, 2])

    def test_a_stale_listing_brings_no_directory_back(self):
        table = Table(self, "p int", ["p=1", "p=2"])
        saved = table.folder.with_suffix(".ls")
        saved.write_text("".join(f"drwxr-xr-x   - u g 0 2024-03-01 10:31 file:{directory}\n"
                                 for directory in table.folder.iterdir()))
        shutil.rmtree(table.folder / "p=2")
        table.apply("--listing", saved)
        self.assertEqual([path.name for path in table.folder.iterdir()], ["p=1"])
        self.assertEqual(table.names(), ["p=1"])

    def test_a_name_that_msck_read_byte_by_byte_is_not_added_again(self):
        table = Table(self, "c string", ["c=S%C3%A3o"])
        table.alter(f"ADD PARTITION (c='SÃ£o') LOCATION 'file:{table.folder}/c=S%C3%A3o'")
        self.assert_quiet(table.run_ddl())
        self.assert_quiet(table.apply("--drop"))
        self.assertEqual(table.ids(), [0])


if __name__ == "__main__":
    real_servers.isolate(real_servers.installed("spark") / "bin/python")
    unittest.main()
