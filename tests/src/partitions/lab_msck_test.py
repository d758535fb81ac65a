"""Recovery on the lab's Hive and HDFS, beside MSCK REPAIR TABLE on a copy of each table.

usage: ./dev test-msck STACK [TEST...]

Each directory holds one row, whose id is the directory's position in its case. So the right answer
to every query is known, and where MSCK and tezlens differ, it shows which of them is wrong.
"""
import dataclasses
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile
import unittest

from lab import daemons
from lab.configuration import HDFS, METASTORE
from tables import binary, write_tree

DEFAULT = "__HIVE_DEFAULT_PARTITION__"


@dataclasses.dataclass
class Case:
    columns: str
    directories: list
    filters: dict  # The ids that each condition selects.
    others: tuple = ()  # Paths that hold no rows of the table.
    before: tuple = ()  # Changes to the table, before it is recovered.

    def queries(self):
        return {"": list(range(len(self.directories))),
                **{f"WHERE {condition}": ids for condition, ids in self.filters.items()}}


CASES = {
    "two_columns": Case(
        "y int, r string", ["y=2023/r=eu", "y=2024/r=eu", "y=2024/r=us"],
        {"y=2024": [1, 2], "r='eu'": [0, 1], "y>2023 AND r='us'": [2]},
        others=("_SUCCESS", "_temporary/0/data", "y=2024/.hive-staging/data", "y=2025/r=eu/")),
    "dates": Case("p date", ["p=2024-01-05", "p=2024-02-01"],
                  {"p='2024-01-05'": [0], "p>DATE '2024-01-31'": [1]}),
    "digits_as_text": Case("p string", ["p=03", "p=3"], {"p='03'": [0], "p='3'": [1]}),
    "blank_and_accent": Case("p string", ["p=a b", "p=São"], {"p='a b'": [0], "p='São'": [1]}),
    "null_string": Case("p string", [f"p={DEFAULT}", "p=a"], {"p IS NULL": [0], "p='a'": [1]}),
    "null_int": Case("p int", [f"p={DEFAULT}", "p=1"], {"p IS NULL": [0], "p=1": [1]}),
    "padded_int": Case("p int", ["p=03", "p=11"], {"p=3": [0], "p<10": [0], "p IN (3, 4)": [0]}),
    "padded_decimal": Case("p decimal(5,2)", ["p=1.50", "p=2"], {"p=1.5": [0], "p>1.75": [1]}),
    "whole_double": Case("p double", ["p=1", "p=2.5"], {"p=1": [0], "p>2": [1]}),
    "capital_boolean": Case("p boolean", ["p=True", "p=False"], {"p=true": [0], "p=false": [1]}),
    "short_date": Case("p date", ["p=2024-1-5", "p=2024-02-01"],
                       {"p=DATE '2024-01-05'": [0], "p<DATE '2024-01-31'": [0]}),
    "timestamps": Case("p timestamp", ["p=2024-01-05 10%3A00%3A00", "p=2024-01-06 01%3A02%3A03.5"],
                       {"p=TIMESTAMP '2024-01-05 10:00:00'": [0],
                        "p>TIMESTAMP '2024-01-06 00:00:00'": [1]}),
    "short_char": Case("p char(3)", ["p=a", "p=bcd"], {"p='a'": [0], "p='bcd'": [1]}),
    "short_varchar": Case("p varchar(3)", ["p=a", "p=bcd"], {"p='a'": [0], "p='bcd'": [1]}),
    "capital_column": Case("p string", ["P=a", "p=b"], {"p='a'": [0]}),
    "escaped": Case("p string", ["p=a%2Fb", "p=10%3A30"], {"p='a/b'": [0], "p='10:30'": [1]}),
    "escaped_utf8": Case("p string", ["p=S%C3%A3o", "p=b"], {"p='São'": [0]}),
    "stray_directory": Case("p int", ["p=1"], {"p=1": [0]}, others=("backup/data",)),
    "renamed": Case("p string", ["p=old", "p=b"], {"p='renamed'": [0], "p='old'": []},
                    before=("ADD PARTITION (p='old')",
                            "PARTITION (p='old') RENAME TO PARTITION (p='renamed')")),
    "known_as_typed": Case("p decimal(5,2)", ["p=1.50", "p=2"], {"p=1.5": [0]},
                           before=("ADD PARTITION (p='1.50') LOCATION '{root}/p=1.50'",)),
}
# SHOW PARTITIONS has no locations, and ADD PARTITION refuses the default partition.
NOT_BY_DDL = {"renamed", "null_string", "null_int"}
# The cases where MSCK fails or loses rows.
MSCK_FAULTS = {
    "hive3": ["timestamps", "capital_column", "escaped", "escaped_utf8", "stray_directory"],
    "hive4": ["null_int", "short_date", "timestamps", "escaped", "escaped_utf8", "stray_directory"],
}
# The filters that select nothing whoever added the partition, MSCK included.
PRUNING_FAULTS = {
    "hive3": [("null_string", "WHERE p IS NULL"), ("short_char", "WHERE p='a'")],
    "hive4": [("null_string", "WHERE p IS NULL")],
}


def setUpModule():
    global LAB, FOLDER
    FOLDER = pathlib.Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    LAB = unittest.enterModuleContext(daemons.running(STACK))


def run(command, **options):
    return subprocess.run(command, encoding="utf-8", timeout=400, **options)


def beeline(*words):
    return run(LAB.beeline_command("--silent=true", "--showHeader=false", "--outputformat=tsv2",
                                   *words),
               stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def answers(statements):
    """Runs them in one session. Gives each one's sorted rows, or its error as a string."""
    words = [word for statement in statements for word in ["-e", "SET next.step", "-e", statement]]
    outputs = beeline("--force=true", *words).stdout.split("next.step is undefined\n")
    assert len(outputs) == len(statements) + 1, outputs
    errors = [re.search(r"(?m)^(Error|\S+Exception): .*", output) for output in outputs[1:]]
    return {statement: error[0] if error else sorted(filter(None, output.splitlines()))
            for statement, output, error in zip(statements, outputs[1:], errors)}


def succeed(statements):
    given = answers(statements)
    failed = {statement: answer for statement, answer in given.items() if isinstance(answer, str)}
    assert not failed, failed
    return given


def create(table, columns, location):
    return (f"CREATE EXTERNAL TABLE {table} (filler int, id int) PARTITIONED BY ({columns}) "
            f"ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' LOCATION '{location}'")


def one_row_each(directories):
    return {f"{directory}/data": f"0|{i}\n".encode() for i, directory in enumerate(directories)}


def recover(table, *arguments, listing=None):
    piped = ["--listing", "-"] if listing else []
    return run(LAB.command(binary(), "partitions", "recover", "--table", table, *piped, *arguments),
               input=listing or "", capture_output=True)


def apply(table, *arguments, listing=None):
    return recover(table, "--metastore", METASTORE, "--apply", *arguments, listing=listing)


def ddl(table, location, names, *arguments, listing=None):
    known = FOLDER / "known.txt"
    known.write_text("".join(f"{name}\n" for name in names))
    return recover(table, location, "--known", known, *arguments, listing=listing)


def run_script(script):
    """Gives the errors of `beeline -f`."""
    (FOLDER / "script.sql").write_text(script)
    return re.findall("Error: .*", beeline("--force=true", "-f", FOLDER / "script.sql").stdout)


class Rows(unittest.TestCase):
    """The tables msck_CASE, apply_CASE and ddl_CASE are recovered each in its way."""
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        tables = {f"{route}_{name}": case for name, case in CASES.items()
                  for route in ["msck", "apply", "ddl"] if route != "ddl" or name not in NOT_BY_DDL}
        by_msck, by_apply, by_ddl = ([table for table in tables if table.startswith(route)]
                                     for route in ["msck", "apply", "ddl"])
        statements = []
        for table, case in tables.items():
            write_tree(FOLDER / "rows" / table, {**one_row_each(case.directories),
                                                 **dict.fromkeys(case.others, b"0|99\n")})
            root = f"{HDFS}/rows/{table}"
            statements += [create(table, case.columns, root),
                           *(f"ALTER TABLE {table} {c.format(root=root)}" for c in case.before)]
        LAB.hdfs("-put", FOLDER / "rows", "/rows")
        show = [f"SHOW PARTITIONS {table}" for table in by_ddl]
        known = succeed(statements + show)
        listing = LAB.hdfs("-ls", "-R", f"{HDFS}/rows")

        def recover_all(known):
            return {**{table: apply(table, listing=listing) for table in by_apply},
                    **{table: ddl(table, f"{HDFS}/rows/{table}", known[f"SHOW PARTITIONS {table}"],
                                  "--columns", tables[table].columns, "--drop", "--external",
                                  listing=listing) for table in by_ddl}}

        cls.first = recover_all(known)
        cls.ddl_errors = run_script("".join(cls.first[table].stdout for table in by_ddl))
        cls.answers = answers(
            [f"MSCK REPAIR TABLE {table}" for table in by_msck]
            + [f"SHOW PARTITIONS {table}" for table in tables]
            + [f"SELECT id FROM {table} {where}" for table, case in tables.items()
               for where in case.queries()])
        cls.second = recover_all(cls.answers)
        cls.after_msck = answers([statement for table in by_apply for statement in
                                  [f"MSCK REPAIR TABLE {table}", f"SELECT id FROM {table}"]])

    def wrong_answers(self, route, name):
        given = {where: self.answers[f"SELECT id FROM {route}_{name} {where}"]
                 for where in CASES[name].queries()}
        return {where or "all rows": given[where] for where, ids in CASES[name].queries().items()
                if given[where] != ([] if (name, where) in PRUNING_FAULTS[STACK]
                                    else list(map(str, ids)))}

    def test_every_query_is_right_after_apply(self):
        for name in CASES:
            with self.subTest(name):
                self.assertEqual(self.wrong_answers("apply", name), {})

    def test_every_query_is_right_after_the_ddl(self):
        with self.subTest("errors"):
            self.assertEqual(self.ddl_errors, [])
        for name in CASES.keys() - NOT_BY_DDL:
            with self.subTest(name):
                self.assertEqual(self.wrong_answers("ddl", name), {})

    def test_apply_stores_the_names_that_add_partition_stores(self):
        for name in CASES.keys() - NOT_BY_DDL:
            with self.subTest(name):
                self.assertEqual(self.answers[f"SHOW PARTITIONS apply_{name}"],
                                 self.answers[f"SHOW PARTITIONS ddl_{name}"])

    def test_msck_agrees_except_where_it_is_known_to_be_wrong(self):
        print("\n| Case | Queries | MSCK's names | Its wrong answers | Its error |")
        wrong = {name: self.wrong_answers("msck", name) for name in CASES}
        for name, case in CASES.items():
            print("", name, len(case.queries()), self.answers[f"SHOW PARTITIONS msck_{name}"],
                  wrong[name] or "", self.answers[f"MSCK REPAIR TABLE msck_{name}"] or "", "",
                  sep=" | ", flush=True)
        self.assertEqual([name for name in CASES if wrong[name]], MSCK_FAULTS[STACK])

    def test_a_second_run_changes_nothing(self):
        for table, second in self.second.items():
            with self.subTest(table):
                self.assertEqual(self.first[table].returncode, 0, self.first[table].stderr)
                self.assertEqual((second.returncode, second.stdout), (0, ""), second.stderr)

    def test_a_later_msck_counts_no_row_twice(self):
        for name, case in CASES.items():
            with self.subTest(name):
                self.assertEqual(self.after_msck[f"SELECT id FROM apply_{name}"],
                                 list(map(str, case.queries()[""])))


class Changes(unittest.TestCase):
    def test_drop_takes_what_msck_sync_takes(self):
        """--drop --apply needs a live listing, so these tables are in a folder."""
        tables = ["sync_msck", "sync_apply", "sync_ddl"]
        for table in tables:
            write_tree(FOLDER / table, one_row_each(["d=2024-01-05/m=03", "d=2024-01-06/m=4"]))
        succeed([statement for table in tables for statement in [
            create(table, "d date, m int", f"file:{FOLDER / table}"),
            f"ALTER TABLE {table} ADD PARTITION (d='2024-01-07', m=5) PARTITION (d='2024-01-05', "
            f"m=3) LOCATION 'file:{FOLDER / table}/d=2024-01-05/m=03'"]])
        for table in tables:
            shutil.rmtree(FOLDER / table / "d=2024-01-07")
        self.assertEqual(apply("sync_apply", "--drop").returncode, 0)
        script = ddl("sync_ddl", FOLDER / "sync_ddl", ["d=2024-01-05/m=3", "d=2024-01-07/m=5"],
                     "--drop", "--external").stdout
        self.assertEqual(run_script(script), [])
        sync = "MSCK REPAIR TABLE sync_msck SYNC PARTITIONS"
        given = answers([sync] + [f"{query} {table}" for table in tables
                                  for query in ["SHOW PARTITIONS", "SELECT id FROM"]])
        print(f"\n{sync}: {given[sync] or 'done'}")
        # MSCK may fail to drop by a date, as Hive 3's does.
        for table in tables[1:] if given[sync] else tables:
            with self.subTest(table):
                self.assertEqual(given[f"SHOW PARTITIONS {table}"],
                                 ["d=2024-01-05/m=3", "d=2024-01-06/m=4"])
                self.assertEqual(given[f"SELECT id FROM {table}"], ["0", "1"])

    def test_a_refused_partition_stops_no_other(self):
        long = "/".join(f"{column}={'x' * 200}" for column in "abcd")
        write_tree(FOLDER / "refused", one_row_each(["a=1/b=1/c=1/d=1", "a=z/b=1/c=1/d=1", long]))
        succeed([create("refused", "a string, b string, c string, d string",
                        f"file:{FOLDER}/refused")])
        result = apply("refused")
        self.assertEqual(result.returncode, 3, result.stderr)
        self.assertIn(f"withheld {long}: the metastore refused it", result.stderr)
        self.assertEqual(LAB.sql("SELECT id FROM refused"), [["0"], ["1"]])


class Transactional(unittest.TestCase):
    def test_restored_directories_are_refused_and_left_to_msck(self):
        """Hive writes each table's directories, which are then copied into a new, empty table."""
        kinds = {"acid": "default", "insert_only": "insert_only"}
        home = f"{HDFS}/warehouse/managed"
        statements = []
        for table, properties in kinds.items():
            statements += [
                *(f"CREATE TABLE {name} (id int) PARTITIONED BY (p int) STORED AS ORC "
                  f"TBLPROPERTIES ('transactional'='true', "
                  f"'transactional_properties'='{properties}')"
                  for name in [table, f"{table}_copy"]),
                f"INSERT INTO {table} PARTITION (p=1) VALUES (0), (1)",
                f"INSERT OVERWRITE TABLE {table} PARTITION (p=2) VALUES (2)"]
        succeed(statements + ["DELETE FROM acid WHERE p=1 AND id=1"]
                + [f"dfs -cp {home}/{table}/p=1 {home}/{table}/p=2 {home}/{table}_copy"
                   for table in kinds])
        listing = LAB.hdfs("-ls", "-R", home)
        for directory in ["p=1/delta_", "p=1/delete_delta_", "p=2/base_"]:
            self.assertIn(f"/acid_copy/{directory}", listing)

        for copy in [f"{table}_copy" for table in kinds]:
            for result in [apply(copy, listing=listing),
                           ddl(copy, f"{home}/{copy}", [], listing=listing)]:
                self.assertEqual((result.returncode, result.stdout), (3, ""), result.stderr)
                self.assertIn("it is transactional", result.stderr)

        given = answers([statement for table in kinds for statement in [
            f"SHOW PARTITIONS {table}_copy", f"MSCK REPAIR TABLE {table}_copy",
            f"SELECT id FROM {table}_copy"]])
        print("", *(f"{statement}: {answer}" for statement, answer in given.items()), sep="\n")
        for table, ids in [("acid", ["0", "2"]), ("insert_only", ["0", "1", "2"])]:
            self.assertEqual(given[f"SHOW PARTITIONS {table}_copy"], [])
            self.assertEqual(given[f"MSCK REPAIR TABLE {table}_copy"], [])
            # Hive 3's MSCK records no write ids.
            self.assertEqual(given[f"SELECT id FROM {table}_copy"] == ids, STACK != "hive3")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    STACK = sys.argv.pop(1)
    unittest.main(verbosity=2, warnings="ignore")
