"""Recovery into a real Hive metastore, judged by the rows that Spark then reads."""
import json
import pathlib
import shutil
import subprocess
import tempfile
import unittest

import real_servers
from real_servers import METASTORE, MINIO, QUICK_START
from tables import ORACLE, VARIABLES, binary, calendar, oracle_objects, partitions, write_tree

# Each directory, and the value that its rows must have.
AWKWARD = {
    "tag=plain": "plain", "TAG=upper": "upper", "tag=05": "05", "tag=it's": "it's",
    "tag=o%27%27k": "o''k", 'tag=say "hi"': 'say "hi"', "tag=back%5C": "back\\",
    "tag=a;b": "a;b", "tag=x'); DROP TABLE t; --": "x'); DROP TABLE t; --",
    "tag=$%7Bsystem%3Auser.name}": "${system:user.name}",
    "tag=$%7Bspark.master}": "${spark.master}",
    "tag=%2F* c": "/* c", "tag=100%25": "100%", "tag=50%": "50%", "tag=a%2Fb%3D": "a/b=",
    "tag=tab%09line%0A1": "tab\tline\n1", "tag=next%85line": "next\x85line", "tag=東京 ü": "東京 ü",
    "tag=__HIVE_DEFAULT_PARTITION__": "__HIVE_DEFAULT_PARTITION__",
}
ROWS = dict(enumerate(AWKWARD.values()))


def recover(table, *arguments):
    return partitions("recover", "--metastore", METASTORE, "--table", table, *arguments)


class Recovery(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.folder = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.enterClassContext(real_servers.metastore(cls.folder, QUICK_START))
        cls.spark = cls.enterClassContext(real_servers.spark(cls.folder, QUICK_START))

    def create(self, name, columns, location=None):
        """An external table whose delimiter only the storage descriptor tells."""
        self.spark.sql(f"CREATE EXTERNAL TABLE {name} (filler int, id int) "
                       f"PARTITIONED BY ({columns}) ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' "
                       f"LOCATION '{location or f'file:{self.folder}/{name}'}'")
        return self.folder / name

    def awkward(self, name):
        table = self.create(name, "month int, tag string")
        write_tree(table, {f"month=3/{directory}/data": f"0|{number}\n".encode()
                           for number, directory in enumerate(AWKWARD)})
        return table

    def rows(self, query):
        self.spark.catalog.refreshTable(query.split()[-1])
        return [tuple(row) for row in self.spark.sql(query).collect()]

    def names(self, table):
        return sorted(name for name, in self.rows(f"SHOW PARTITIONS {table}"))

    def test_spark_runs_the_ddl_and_reads_the_rows(self):
        table = self.awkward("by_ddl")
        self.spark.sql("ALTER TABLE by_ddl ADD PARTITION (month=1, tag='gone;\\'')")
        shutil.rmtree(table / "month=1")
        known = self.folder / "known.txt"
        known.write_text("\n".join(self.names("by_ddl")))
        command = ["recover", table, "--table", "default.by_ddl", "--known", known, "--batch", 7,
                   "--dialect", "spark"]
        ddl = partitions(*command, "--drop", "--external").stdout

        client = real_servers.spark_sql(self.folder, ddl + "SHOW PARTITIONS by_ddl;", QUICK_START)

        self.assertEqual(client.returncode, 0, client.stderr[-3000:])
        self.assertEqual(dict(self.rows("SELECT id, tag FROM by_ddl")), ROWS)
        known.write_text(client.stdout)
        self.assertIn(f"{len(AWKWARD)} already known, 0 to add, 0 withheld, 0 missing",
                      partitions(*command).stderr)

    def test_spark_reads_the_rows_after_apply(self):
        self.awkward("by_thrift")
        plan = recover("Default.By_Thrift")
        self.assertEqual(plan.stdout.count("add\t"), len(AWKWARD), plan.stderr)
        self.assertEqual(self.names("by_thrift"), [])

        self.assertEqual(recover("by_thrift", "--apply", "--batch", 7).stdout, plan.stdout)

        self.assertEqual(dict(self.rows("SELECT id, tag FROM by_thrift")), ROWS)
        self.assertIn(f"{len(AWKWARD)} already known, 0 added, 0 withheld, 0 missing",
                      recover("by_thrift", "--apply").stderr)

    @unittest.skipUnless(ORACLE.exists(), "needs the reference data in ../shared")
    def test_the_recorded_table_gets_sparks_names(self):
        write_tree(self.folder, oracle_objects())
        self.create("events", "region string, month int, tag string",
                    f"file:{self.folder}/warehouse/events")
        recover("events", "--apply")
        sparks = (ORACLE / "spark-show-partitions.txt").read_text()
        # Spark keeps an int's leading zeros, and reads a UTF-8 escape byte by byte.
        expected = sparks.replace("month=03/", "month=3/").replace("Ã©", "é")
        self.assertEqual(self.names("events"), sorted(expected.splitlines()))

    def test_a_table_on_minio(self):
        names = calendar(2, 3)
        objects = {f"on_s3/{name}/data": f"0|{i}\n".encode() for i, name in enumerate(names)}
        self.create("on_s3", "year int, month int", "s3a://lake/on_s3")
        with real_servers.minio(self.folder):
            real_servers.upload(MINIO, objects)
            result = recover("on_s3", "--endpoint", MINIO, "--apply")
        self.assertIn("6 added", result.stderr)
        self.assertIn(("Location", f"s3a://lake/on_s3/{names[0]}", ""), [
            tuple(row) for row in
            self.spark.sql("DESCRIBE FORMATTED on_s3 PARTITION (year=1990, month=1)").collect()])
        write_tree(self.folder / "lake", objects)
        self.assertEqual(dict(self.rows("SELECT id, concat('year=', year, '/month=', month) "
                                        "FROM on_s3")), dict(enumerate(names)))

    def test_a_table_of_sparks_own_format(self):
        write_tree(self.folder, {"own/Year=1/data.csv": b"7\n"})
        self.spark.sql("CREATE TABLE own (id int, Year int) USING csv PARTITIONED BY (Year) "
                       f"LOCATION 'file:{self.folder}/own'")
        recover("own", "--apply")
        self.assertEqual(self.rows("SELECT id, Year FROM own"), [(7, 1)])

    def test_drop_takes_only_what_is_gone_and_deletes_nothing(self):
        self.spark.sql("CREATE TABLE managed (id int) PARTITIONED BY (d int) STORED AS TEXTFILE")
        table = self.folder / "warehouse/managed"
        places = {3: self.folder / "outside", 4: table / "old/4", 5: table / "d=1"}
        self.spark.sql("ALTER TABLE managed ADD PARTITION (d=1) PARTITION (d=2) " + " ".join(
            f"PARTITION (d={d}) LOCATION 'file:{place}'" for d, place in places.items()))
        for place in places.values():
            (place / "data").write_text("1\n")
        shutil.rmtree(table / "d=2")
        self.assertIn("missing d=2", recover("managed", "--apply").stderr)
        self.assertEqual(recover("managed", "--drop").stdout, "drop\td=2\n")
        self.assertEqual(len(self.names("managed")), 5)

        done = json.loads(recover("managed", "--drop", "--apply", "--format", "json").stdout)

        self.assertEqual([kept["name"] for kept in done["elsewhere"]], ["d=3", "d=4", "d=5"])
        self.assertEqual(self.names("managed"), ["d=1", "d=3", "d=4", "d=5"])
        self.assertTrue(all((place / "data").exists() for place in places.values()))

    def test_a_killed_run_is_finished_by_the_next(self):
        names = calendar(20, 12)
        write_tree(self.create("killed", "year int, month int"), {f"{n}/": b"" for n in names})
        with subprocess.Popen([binary(), "partitions", "recover", "--metastore", METASTORE,
                               "--table", "killed", "--apply", "--batch", "1"],
                              env=VARIABLES, stdout=subprocess.DEVNULL) as first:
            real_servers.wait_until(
                lambda: recover("killed").stdout.count("\n") < len(names), "the first partition")
            first.kill()
        self.assertEqual(recover("killed", "--apply").returncode, 0)
        self.assertEqual(self.names("killed"), names)

    def test_tables_that_cannot_be_recovered_are_refused(self):
        self.spark.sql("CREATE TABLE acid (id int) PARTITIONED BY (d int) CLUSTERED BY (id) "
                       "INTO 2 BUCKETS STORED AS ORC TBLPROPERTIES ('transactional'='true')")
        self.spark.sql("CREATE TABLE plain (id int) STORED AS TEXTFILE")
        self.spark.sql("CREATE VIEW seen AS SELECT * FROM plain")
        write_tree(self.folder, {"warehouse/acid/d=1/": b""})
        for table, cause in [("acid", "it is transactional"), ("plain", "no partition columns"),
                             ("seen", "it is a view"), ("absent", "table not found")]:
            result = recover(table, "--apply")
            self.assertEqual((result.returncode, result.stdout), (3, ""))
            self.assertIn(cause, result.stderr)


if __name__ == "__main__":
    real_servers.installed("s3")
    real_servers.isolate(real_servers.installed("spark") / "bin/python")
    unittest.main()
