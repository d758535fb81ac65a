"""Ingests a fleet's logs on Spark, and leaves shards for `tezlens merge`.

example:
  spark-submit ingest_job.py --archive tezlens-VERSION-linux-x86_64.tar.gz \\
      --output hdfs:///tmp/shards hdfs:///app-logs
"""
from __future__ import annotations

import argparse
import concurrent.futures
import contextlib
import json
import os
import pathlib
import re
import subprocess
import sys
import tempfile
import uuid
from typing import Any, Iterable, Iterator, NamedTuple

from py4j.java_gateway import GatewayParameters, JavaGateway
from py4j.protocol import Py4JJavaError
from pyspark import SparkConf, SparkContext, SparkFiles

EXIT_USAGE, EXIT_IO, EXIT_NOTHING_FOUND = 2, 3, 4
FOLDERS_IN_SHARD = 500


class Refusal(Exception):
    """A fault in the job's arguments."""


class Plan(NamedTuple):
    """What each task needs to know."""
    archive: str
    output: str
    hadoop_settings: dict[str, str]


class Outcome(NamedTuple):
    files: int
    with_records: int
    damage: list[str]
    unreadable: list[str]


class Hadoop:
    """Hadoop's file systems, through a JVM. Paths go in and out as text."""

    def __init__(self, jvm: Any, configuration: Any) -> None:
        self.jvm = jvm
        self.configuration = configuration
        self.path = jvm.org.apache.hadoop.fs.Path
        self.unreadable: list[str] = []

    def system(self, path: str) -> Any:
        return self.path(path).getFileSystem(self.configuration)

    def exists(self, path: str) -> bool:
        return bool(self.system(path).exists(self.path(path)))

    @contextlib.contextmanager
    def noting_unreadable(self, path: str) -> Iterator[None]:
        """A retry does not help with what is forbidden or gone, so the job goes on without it."""
        try:
            yield
        except Py4JJavaError as error:
            cause = error.java_exception.toString().splitlines()[0]
            if not re.search("FileNotFound|AccessControl|AccessDenied|Invalid directory", cause):
                raise
            self.unreadable.append(f"cannot read {path!r}: {cause}")

    def find(self, pattern: str, stop_at: str) -> list[str]:
        """The files at or below a glob, and folders named `stop_at`..., which are not entered."""
        matches = self.system(pattern).globStatus(self.path(pattern)) or []
        return [path for status in matches for path in self._walk(status, stop_at)]

    def files(self, path: str) -> Iterator[str]:
        with self.noting_unreadable(path):
            yield from self._walk(self.system(path).getFileStatus(self.path(path)), None)

    def _walk(self, status: Any, stop_at: str | None) -> Iterator[str]:
        path = status.getPath().toString()
        if not status.isDirectory() or (stop_at and os.path.basename(path).startswith(stop_at)):
            yield path
            return
        with self.noting_unreadable(path):
            children = list(self.system(path).listStatus(status.getPath()))
            if path.startswith("file:"):
                # Hadoop's local listing leaves out broken links.
                folder = path[len("file:"):]
                self.unreadable += [
                    f"cannot read {entry.path!r}: it is a broken link, or in a closed folder"
                    for entry in os.scandir(folder) if not os.path.exists(entry.path)]
            for child in children:
                yield from self._walk(child, stop_at)

    @contextlib.contextmanager
    def stream(self, path: str, fifo: pathlib.Path) -> Iterator[int]:
        """A descriptor that gives the file's bytes. They go from the JVM straight into the pipe."""
        source = self.system(path).open(self.path(path))
        with concurrent.futures.ThreadPoolExecutor(1) as pool:
            with open(os.open(fifo, os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
                sink = self.jvm.java.io.FileOutputStream(str(fifo))
                os.set_blocking(pipe.fileno(), True)
                copy_bytes = self.jvm.org.apache.hadoop.io.IOUtils.copyBytes
                copying = pool.submit(copy_bytes, source, sink, 1 << 16, True)
                yield pipe.fileno()
                # A reader stops early at a binary file. Draining leaves only true read errors.
                while pipe.read(1 << 20):
                    pass
            copying.result()

    def publish(self, local: pathlib.Path, folder: str, name: str) -> None:
        """The file appears whole or not at all. Of two attempts, either one's stands."""
        system = self.system(folder)
        upload = self.path(f"{folder}/_temporary/{uuid.uuid4()}")
        system.copyFromLocalFile(self.path(f"file://{local}"), upload)
        target = f"{folder}/{name}"
        if not self.exists(target):
            system.rename(upload, self.path(target))
        if not self.exists(target):
            raise OSError(f"cannot rename {upload} to {target}")


@contextlib.contextmanager
def executor_hadoop(settings: dict[str, str]) -> Iterator[Hadoop]:
    """Spark gives an executor's Python no JVM, and its own readers hold whole files in memory."""
    places = [os.environ.get("CLASSPATH"), os.environ.get("SPARK_DIST_CLASSPATH"),
              os.environ.get("SPARK_HOME", ".") + "/jars/*", SparkFiles.getRootDirectory() + "/*"]
    home = os.environ.get("JAVA_HOME")
    command = [f"{home}/bin/java" if home else "java", "-Xmx256m", "-XX:+UseSerialGC",
               "-XX:TieredStopAtLevel=1", "-cp", ":".join(filter(None, places)),
               "py4j.GatewayServer", "--die-on-broken-pipe", "--enable-auth", "0"]
    java = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    with java:
        assert java.stdout is not None
        port, token = java.stdout.readline().strip(), java.stdout.readline().strip()
        if not port.isdigit():
            raise OSError(f"cannot start {' '.join(command)}; set spark.executorEnv.CLASSPATH")
        # Hadoop may log to stdout, and would stall if nothing read it.
        relay = subprocess.Popen(["cat"], stdin=java.stdout, stdout=2)
        gateway = JavaGateway(
            gateway_parameters=GatewayParameters(port=int(port), auth_token=token))
        try:
            configuration = gateway.jvm.org.apache.hadoop.conf.Configuration()
            for name, value in settings.items():
                configuration.set(name, value)
            yield Hadoop(gateway.jvm, configuration)
        finally:
            gateway.close()
            java.kill()
            relay.wait()


def unpack(archive: str, folder: pathlib.Path) -> pathlib.Path:
    """Returns the program."""
    subprocess.run(["tar", "-xf", archive, "-C", folder], check=True)
    for program in folder.glob("*/bin/tezlens"):
        return program
    raise OSError(f"{archive} is not tezlens's portable archive: it has no bin/tezlens")


def ingest(program: pathlib.Path, shard: pathlib.Path, path: str, stdin: int) -> Outcome:
    # Local files are cited as a local ingest cites them.
    name = re.sub("^file:", "", path)
    result = subprocess.run(
        [str(program), "ingest", "--db", str(shard), "--threads", "1", "--stdin-name", name,
         "--format", "json"],
        stdin=stdin, capture_output=True, errors="replace",
        env={**os.environ, "TMPDIR": str(shard.parent)})
    if result.returncode in (0, EXIT_NOTHING_FOUND):
        return Outcome(1, int(result.returncode == 0), [], [])
    # Damage shares its exit code with a full disk, but only an ingest that ended prints totals.
    if result.returncode == EXIT_IO and result.stdout:
        totals = json.loads(result.stdout)
        if totals["damaged"] and not totals["interrupted"]:
            return Outcome(1, 0, [name], [])
    raise OSError(f"tezlens exited with {result.returncode} on {name}:\n{result.stderr}")


def total(outcomes: list[Outcome]) -> Outcome:
    return Outcome(sum(each.files for each in outcomes),
                   sum(each.with_records for each in outcomes),
                   [name for each in outcomes for name in each.damage],
                   [text for each in outcomes for text in each.unreadable])


def write_shard(plan: Plan, number: int, folders: Iterable[str]) -> Outcome:
    """One task. Each attempt starts from an empty database, so a retry doubles nothing."""
    outcomes = []
    with tempfile.TemporaryDirectory(dir=SparkFiles.getRootDirectory()) as scratch:
        work = pathlib.Path(scratch).resolve()
        program = unpack(SparkFiles.get(plan.archive), work)
        shard, fifo = work / "shard.db", work / "fifo"
        os.mkfifo(fifo)
        with executor_hadoop(plan.hadoop_settings) as hadoop:
            for folder in folders:
                for path in hadoop.files(folder):
                    with hadoop.noting_unreadable(path), hadoop.stream(path, fifo) as stdin:
                        outcomes.append(ingest(program, shard, path, stdin))
            if outcomes:
                hadoop.publish(shard, plan.output, f"part-{number:05}.db")
    return total([*outcomes, Outcome(0, 0, [], hadoop.unreadable)])


def find_folders(hadoop: Hadoop, patterns: list[str]) -> list[str]:
    folders: set[str] = set()
    for pattern in patterns:
        found = hadoop.find(pattern, stop_at="application_")
        if not found:
            raise Refusal("; ".join([f"found no file at {pattern}", *hadoop.unreadable]))
        folders.update(found)
    return sorted(folders)


def run(spark: SparkContext, options: argparse.Namespace) -> Outcome:
    hadoop = Hadoop(spark._jvm, spark._jsc.hadoopConfiguration())
    system = hadoop.system(options.output)
    output = system.makeQualified(hadoop.path(options.output)).toString()
    if hadoop.exists(output):
        raise Refusal(f"{output} exists; give --output a new folder")
    folders = find_folders(hadoop, options.inputs)
    wanted = options.shards or max(2 * spark.defaultParallelism, len(folders) // FOLDERS_IN_SHARD)
    count = min(wanted, len(folders))

    spark.addFile(options.archive)
    settings = hadoop.configuration.getValByRegex(".*")
    plan = Plan(os.path.basename(options.archive), output, dict(settings))
    unfinished = hadoop.path(f"{output}/_temporary")
    system.mkdirs(unfinished)
    # Dealt in turn, so that a busy day's applications do not all fall to one task.
    hands = [(number, folders[number::count]) for number in range(count)]
    outcomes = spark.parallelize(hands, count).map(lambda hand: write_shard(plan, *hand)).collect()
    system.delete(unfinished, True)
    system.create(hadoop.path(f"{output}/_SUCCESS")).close()
    return total([*outcomes, Outcome(0, 0, [], hadoop.unreadable)])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inputs", metavar="INPUT", nargs="+",
                        help="log folders, files or globs, on any Hadoop file system")
    parser.add_argument("--archive", required=True, help="tezlens's portable archive")
    parser.add_argument("--output", required=True, help="a new folder for the shards")
    parser.add_argument("--shards", type=int, metavar="N",
                        help=f"tasks; by default two a core, or one for {FOLDERS_IN_SHARD} "
                        "applications if that is more")
    options = parser.parse_args()
    if options.shards is not None and options.shards < 1:
        parser.error("--shards is less than 1")
    return options


def note(text: str) -> None:
    print(f"tezlens: {text}", file=sys.stderr)


def main() -> int:
    options = parse_arguments()
    with SparkContext(conf=SparkConf().setAppName("tezlens ingest")) as spark:
        try:
            outcome = run(spark, options)
        except Refusal as refusal:
            note(str(refusal))
            return EXIT_USAGE
        except Py4JJavaError as error:
            note(f"the job failed: {error.java_exception.toString()}")
            return EXIT_IO
    for name in outcome.damage:
        note(f"{name!r} is damaged; what came before the damage is stored")
    for text in outcome.unreadable:
        note(text)
    if outcome.damage or outcome.unreadable:
        note(f"not read in full: {len(outcome.damage) + len(outcome.unreadable):,}")
    note(f"read {outcome.files:,} files into {options.output}; copy that folder here, then run: "
         "tezlens merge --db FILE FOLDER")
    if outcome.damage or outcome.unreadable:
        return EXIT_IO
    if not outcome.with_records:
        note("found no Hive or Tez line in them")
        return EXIT_NOTHING_FOUND
    return 0


if __name__ == "__main__":
    sys.exit(main())
