"""Makes the tables of scenarios, once in the life of a lab. None of this is recorded."""
import gzip
import shutil
import subprocess
from pathlib import Path

from .cluster import Lab
from .errors import LabError
from .install import jars
from .namespace import RUN, inside
from .scenario import Scenario, Table
from .stacks import Jars

TABLES = RUN / "tables"
COLUMNS = "id bigint, item int, customer int, amount int, day string, note string"


def row(number: int) -> str:
    """About 50 bytes. The note is there to compress badly."""
    scattered = number * 0x9E3779B97F4A7C15 % 2**64
    return (f"{number},{number % 100},{scattered % 10007},{number % 997},"
            f"2024-01-{number % 10 + 1:02},{scattered:020}\n")


def write_files(table: Table, folder: Path) -> None:
    folder.mkdir(parents=True)
    for part in range(table.files):
        numbers = range(table.rows * part // table.files, table.rows * (part + 1) // table.files)
        data = "".join(map(row, numbers)).encode()
        if table.gzip:
            (folder / f"part-{part:05}.gz").write_bytes(gzip.compress(data, mtime=0))
        else:
            (folder / f"part-{part:05}").write_bytes(data)


def ready_mark(scenario: Scenario) -> Path:
    return TABLES / scenario.database / "ready"


def added_jars(scenario: Scenario) -> str:
    """Fetches the scenario's jars, and returns the SQL that gives them to a session."""
    folders = (jars(Jars(name.replace(":", "-"), (name,), ("*:*",))) for name in scenario.jars)
    return "".join(f"add jar {inside(jar)};\n" for each in folders for jar in each.glob("*.jar"))


def statements(scenario: Scenario) -> str:
    """Writes the text tables' files, and returns the SQL that makes the scenario's database."""
    database = scenario.database
    shutil.rmtree(TABLES / database, ignore_errors=True)
    (TABLES / database).mkdir(parents=True)
    # Few containers fit at this size, and starting one costs more than its work.
    lines = ["reset;", "set hive.tez.container.size=2048;", added_jars(scenario),
             f"drop database if exists {database} cascade;",
             f"create database {database};", f"use {database};",
             "create function work as 'lab.Work';", f"dfs -mkdir -p /data/{database};"]
    for name, table in scenario.tables.items():
        write_files(table, TABLES / database / name)
        lines += [f"dfs -put -f -d -t 32 {inside(TABLES / database / name)} /data/{database};",
                  f"create external table {name} ({COLUMNS}) row format delimited "
                  f"fields terminated by ',' location '/data/{database}/{name}';"]
    return "\n".join([*lines, scenario.setup,
                      f"dfs -touchz file://{inside(ready_mark(scenario))};\n"])


def create(lab: Lab, scenarios: list[Scenario]) -> None:
    """One session serves them all, so that they share its AM and containers."""
    wanted = {each.database: each for each in scenarios if not ready_mark(each).exists()}
    if not wanted:
        return
    script, log = RUN / "setup.sql", RUN / "logs/setup.out"
    script.write_text("".join(map(statements, wanted.values())))
    seconds = sum(scenario.timeout_seconds for scenario in wanted.values())
    with open(log, "w") as out:
        subprocess.run(lab.beeline_command("-f", inside(script), seconds=seconds),
                       stdin=subprocess.DEVNULL, stdout=out, stderr=out)
    for scenario in wanted.values():
        if not ready_mark(scenario).exists():
            raise LabError(f"cannot make the tables of {scenario.name}; {log} ends:\n"
                           f"{log.read_text()[-2000:]}")
