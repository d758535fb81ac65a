"""The Spark job on two executor processes, judged against a local ingest."""
import contextlib
import gzip
import os
import pathlib
import shutil
import sqlite3
import subprocess
import tarfile
import tempfile
import unittest

import real_servers
from tables import ROOT, binary

QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
# Stands in for the archive's program. It notes which executor runs it, waits for the other one,
# and dies once, after it has stored a file.
FAILS_ONCE = """#!/bin/sh
touch "{marks}/executor-$(basename "$PWD")"
for _ in $(seq 300); do
  [ -e "{marks}/executor-0" ] && [ -e "{marks}/executor-1" ] || [ -e "{marks}/failed" ] && break
  sleep 0.5
done
"$0-real" "$@"
status=$?
mkdir "{marks}/failed" 2>/dev/null && kill -9 $$
exit $status
"""
FAILS_ALWAYS = "#!/bin/sh\necho 'the disk is full' >&2\nexit 3\n"


def views(path):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        names = database.execute("SELECT name FROM sqlite_master WHERE type = 'view'").fetchall()
        return {name: [{**row, "ingested_at": None}
                       for row in database.execute(f"SELECT * FROM {name}")] for name, in names}


def tezlens(*arguments):
    return subprocess.run([binary(), *arguments], capture_output=True, text=True)


class IngestJob(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        out = cls.enterClassContext(tempfile.TemporaryDirectory())
        cls.portable = subprocess.check_output(
            [ROOT / "src/packaging/portable", pathlib.Path(binary()).parent, out],
            text=True).strip()

    def setUp(self):
        self.folder = pathlib.Path(self.enterClassContext(tempfile.TemporaryDirectory()))
        self.settings = real_servers.spark_settings(self.folder, QUICK_START)
        self.logs = self.folder / "lake/logs"
        for log in ROOT.glob("samples/*/syslog_dag_*_1"):
            application = "application_" + log.name[len("syslog_dag_"):-len("_1")]
            shutil.copytree(log.parent, self.logs / "hive" / application / "am",
                            dirs_exist_ok=True)

    def archive(self, script):
        """The portable archive, with `script` in the place of its program."""
        subprocess.run(["tar", "-xf", self.portable, "-C", self.folder], check=True)
        program = next(self.folder.glob("*/bin/tezlens"))
        program.rename(f"{program}-real")
        program.write_text(script)
        program.chmod(0o755)
        with tarfile.open(self.folder / "changed.tar", "w") as changed:
            changed.add(program.parents[1], "tezlens")
        return self.folder / "changed.tar"

    def submit(self, master, *arguments):
        settings = {**self.settings, "spark.master": master, "spark.executor.memory": "512m",
                    "spark.executor.extraJavaOptions": " ".join(QUICK_START)}
        options = [part for item in settings.items() for part in ["--conf", "=".join(item)]]
        # Executors leave their files in Spark's home, so it is one that goes with the test.
        home = self.folder / "home"
        home.mkdir()
        for name in ["bin", "jars", "python"]:
            (home / name).symlink_to(real_servers.spark_home() / name)
        return subprocess.run(
            [home / "bin/spark-submit", *options, ROOT / "src/spark/ingest_job.py", *arguments],
            cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
            env={**os.environ, "SPARK_HOME": str(home), "SPARK_SCALA_VERSION": "2.12"})

    def merged_and_local(self, shards):
        merged = tezlens("merge", "--db", self.folder / "merged.db", shards)
        self.assertEqual(merged.returncode, 0, merged.stderr)
        tezlens("ingest", "--db", self.folder / "local.db", self.logs)
        local = views(self.folder / "local.db")
        self.assertGreater(len(local["dags"]), 10)
        return views(self.folder / "merged.db"), local

    def test_two_executors_and_a_retried_task_give_the_views_of_a_local_ingest(self):
        marks, shards = self.folder / "marks", self.folder / "shards"
        marks.mkdir()
        first = next(self.logs.glob("*/*/am/hive.log"))
        first.with_name("hive [1] ü.log.gz").write_bytes(gzip.compress(first.read_bytes()))
        first.write_bytes(b"")
        first.with_name("heap.bin").write_bytes(bytes(range(256)) * 40000)

        job = self.submit("local-cluster[2,1,512]", "--output", shards, "--shards", "3",
                          "--archive", self.archive(FAILS_ONCE.format(marks=marks)), self.logs)

        self.assertEqual(job.returncode, 0, job.stdout)
        self.assertCountEqual(os.listdir(marks), ["executor-0", "executor-1", "failed"])
        self.assertCountEqual([path.name for path in shards.glob("[!.]*")],
                              ["_SUCCESS", "part-00000.db", "part-00001.db", "part-00002.db"])
        self.assertEqual(*self.merged_and_local(shards))

    def test_another_file_system_and_a_damaged_file(self):
        log = next(self.logs.glob("*/*/am/syslog_dag_*"))
        log.write_bytes(gzip.compress(log.read_bytes())[:-200])

        job = self.submit("local[1]", "--archive", self.portable, "--shards", "1",
                          "--output", "s3a://lake/shards", "s3a://lake/logs/*/application_*")

        self.assertEqual(job.returncode, 3, job.stdout)
        self.assertIn(f"{log.name}' is damaged", job.stdout)
        merged, local = self.merged_and_local(self.folder / "lake/shards")
        for row in local["sources"] + local["checks"] + local["failures"]:
            row["source"] = row["source"] and row["source"].replace(f"{self.folder}/", "s3a://")
        self.assertEqual(merged, local)

    def test_a_file_that_cannot_be_opened_is_named_and_stops_no_other(self):
        shards = self.folder / "shards"
        link = next(self.logs.glob("*/*/am")) / "syslog.1"
        link.symlink_to("nowhere")

        job = self.submit("local[1]", "--archive", self.portable, "--shards", "1",
                          "--output", shards, self.logs)

        self.assertEqual(job.returncode, 3, job.stdout)
        self.assertIn(f"cannot read '{link}'", job.stdout)
        link.unlink()
        self.assertEqual(*self.merged_and_local(shards))

    def test_a_failing_program_fails_the_job(self):
        shards = self.folder / "shards"

        job = self.submit("local[1]", "--archive", self.archive(FAILS_ALWAYS), "--output", shards,
                          self.logs)

        self.assertEqual(job.returncode, 3, job.stdout)
        self.assertRegex(job.stdout, r"(?s)the job failed.*the disk is full")
        self.assertEqual(os.listdir(shards), ["_temporary"])


if __name__ == "__main__":
    real_servers.isolate(real_servers.installed("spark") / "bin/python")
    unittest.main()
