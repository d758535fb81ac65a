"""Scores `tezlens whatif --target-tasks`: runs queries, pastes its advice, and runs them again."""
import json
import re
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path

from . import configuration, record
from .check import TEZLENS
from .cluster import Lab
from .errors import LabError
from .scenario import Scenario, Session, Table
from .truth import Facts

LEAST_IN_RANGE = 0.9
MOST_MEDIAN_ERROR = 0.1

TABLES = {
    "text_files": Table(rows=400_000, files=4),
    "text_file": Table(rows=80_000),
    "gzip_files": Table(rows=300_000, files=60, gzip=True),
}
# A square root makes files of very different sizes.
SETUP = """
set hive.tez.container.size=1024;
set mapred.reduce.tasks=40;
create table orc_files stored as orc
  as select * from text_files distribute by cast(sqrt(id % 3600) as int);
set mapred.reduce.tasks=12;
create table parquet_files stored as parquet
  as select * from text_files distribute by cast(sqrt(id % 576) as int);
create external table parquet_days (id bigint, amount int, note string) partitioned by (day string)
  stored as parquet;
insert into parquet_days partition (day)
  select id, amount, note, day from text_files distribute by day;
"""

# Set before every query, to undo the advice for the one before it.
USUAL = {
    "tez.grouping.min-size": configuration.TEZ["tez.grouping.min-size"],
    "tez.grouping.max-size": configuration.TEZ["tez.grouping.max-size"],
    "tez.grouping.split-count": 0,
    "tez.grouping.split-waves": 1.7,
    "mapreduce.input.fileinputformat.split.minsize": 1,
    "mapred.reduce.tasks": -1,
    "hive.exec.reducers.bytes.per.reducer": 8_000_000,
    "hive.exec.reducers.max": 1009,
    "hive.tez.auto.reducer.parallelism": "false",
}
# Hive plans two reducers at most for these small tables, unless each is given very little.
MANY_REDUCERS = "set hive.exec.reducers.bytes.per.reducer=20000;\nset hive.exec.reducers.max=12;\n"
AUTO_REDUCE = MANY_REDUCERS + "set hive.tez.auto.reducer.parallelism=true;\n"


@dataclass(frozen=True)
class Case:
    name: str
    sql: str  # It runs one DAG.
    vertex: str
    targets: tuple[int, ...]


def scan(table: str) -> str:
    return f"select max(note), sum(amount) from {table};"


GROUP_BY = "select customer % 7, count(*) from text_files group by customer % 7;"
TWO_SHUFFLES = ("select n, count(*) from (select customer, count(*) as n from text_files "
                "group by customer) counted group by n;")
CASES = [
    Case("text", scan("text_files"), "Map 1", (4, 18, 50)),
    Case("one text file", scan("text_file"), "Map 1", (3, 15)),
    Case("gzip", scan("gzip_files"), "Map 1", (5, 15, 30)),
    Case("ORC", scan("orc_files"), "Map 1", (4, 20)),
    Case("Parquet", scan("parquet_files"), "Map 1", (5, 14, 36)),
    Case("partitioned Parquet", scan("parquet_days"), "Map 1", (6, 30)),
    Case("fixed reducers", MANY_REDUCERS + GROUP_BY, "Reducer 2", (3, 40)),
    Case("auto-reduce", AUTO_REDUCE + GROUP_BY, "Reducer 2", (2, 25)),
    Case("second shuffle", AUTO_REDUCE + TWO_SHUFFLES, "Reducer 3", (9,)),
]


@dataclass(frozen=True)
class Advice:
    case: Case
    before: int
    target: int
    statements: str
    low: int
    high: int


def run_in_one_session(lab: Lab, scripts: list[str], out: Path) -> list[Facts]:
    """The true DAG of each script."""
    usual = "".join(f"set {key}={value};\n" for key, value in USUAL.items())
    record.record(lab, Scenario(
        name=out.name, about="Queries whose task counts whatif is asked to change",
        sessions=[Session("\n".join(usual + script for script in scripts))],
        tables=TABLES, setup=SETUP, settings={"hive.tez.container.size": 1024}), out)
    dags = json.loads((out / "truth.json").read_text())["dags"]
    if len(dags) != len(scripts):
        raise LabError(f"{len(scripts)} queries ran {len(dags)} DAGs; see {out}/beeline-1.txt")
    return sorted(dags, key=lambda dag: [int(part) for part in dag["id"].split("_")[1:]])


def tasks_of(dag: Facts, name: str) -> int:
    return next(int(vertex["tasks"]) for vertex in dag["vertices"] if vertex["name"] == name)


def ask(recording: Path, dag: Facts, case: Case, target: int) -> Advice:
    """whatif gets the logs alone: no listing and no site file."""
    def whatif(*more: str) -> str:
        done = subprocess.run(
            [TEZLENS, "whatif", recording / "hiveserver2.log", recording / "yarn-logs",
             "--id", dag["id"], "--vertex", case.vertex, "--target-tasks", str(target), *more],
            capture_output=True, text=True)
        if not done.stdout:
            raise LabError(f"whatif has no answer for {case.name}:\n{done.stderr}")
        return done.stdout

    statements = "".join(re.findall(r"^(?:SET|--) .*\n", whatif(), re.MULTILINE))
    if others := set(re.findall(r"^SET (.*?)=", statements, re.MULTILINE)) - USUAL.keys():
        raise LabError(f"whatif sets {', '.join(others)}, which needs a value in USUAL")
    answer = json.loads(whatif("--format", "json"))["vertices"][0]
    return Advice(case, tasks_of(dag, case.vertex), target, statements,
                  answer["tasks_low"] or 0, answer["tasks_high"] or 0)


def pasted_into(case: Case, statements: str) -> str:
    settings, _, query = case.sql.rpartition("\n")
    return f"{settings}\n{statements}{query}"


def print_score(results: list[tuple[Advice, int]]) -> bool:
    print(f"{'case':20} {'before':>6} {'target':>6} {'range':>9} {'real':>5} {'error':>6}")
    errors, held = [], 0
    for advice, real in results:
        errors.append(abs(real - advice.target) / advice.target)
        inside = advice.low <= real <= advice.high
        held += inside
        print(f"{advice.case.name:20} {advice.before:6} {advice.target:6} "
              f"{f'{advice.low} to {advice.high}':>9} {real:5} {errors[-1]:6.0%}"
              f"{'' if inside else '  out of range'}")
    median = statistics.median(errors)
    print(f"{held} of {len(results)} in range; median error {median:.1%}")
    return held >= LEAST_IN_RANGE * len(results) and median <= MOST_MEDIAN_ERROR


def score(lab: Lab, out: Path) -> bool:
    """Leaves both recordings in `out`. True if the advice was good enough."""
    before = run_in_one_session(lab, [case.sql for case in CASES], out / "before")
    advised = [ask(out / "before", dag, case, target)
               for case, dag in zip(CASES, before) for target in case.targets]
    # The first query starts the AM, so that all advice is pasted into a session that has one.
    scripts = [CASES[0].sql, *(pasted_into(each.case, each.statements) for each in advised)]
    after = run_in_one_session(lab, scripts, out / "after")[1:]
    return print_score([(each, tasks_of(dag, each.case.vertex))
                        for each, dag in zip(advised, after)])
