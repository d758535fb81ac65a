"""Runs badly set queries, then with a grid of other settings, then with `tune`'s script."""
import json
import re
import subprocess
import tempfile
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from itertools import groupby
from pathlib import Path

from . import record
from .check import TEZLENS, truth_of
from .cluster import Lab
from .configuration import text
from .errors import LabError
from .rerun_queries import QUERIES, TABLES, USUAL, Query, Settings
from .scenario import Scenario, Session

FORMS = {"logs": ("hiveserver2.log", "yarn-logs"),
         "logs+histories": ("hiveserver2.log", "yarn-logs", "tez-json", "hive-proto")}

# The fastest of several single runs was also the luckiest, so it is run again beside tune's script.
ROUNDS = 3

KEEP_CONTAINERS = {f"tez.am.container.idle.release-timeout-{end}.millis": 600_000
                   for end in ("min", "max")}
# These start all six containers, and have each load the classes of a scan, a join and a shuffle.
WARM_UP: list[tuple[Settings, str]] = [
    (KEEP_CONTAINERS, "select count(work(id, 100)) from sales"),
    ({"mapred.reduce.tasks": 12}, "select count(*) from (select distinct s.id from sales s "
                                  "join customers c on s.customer = c.id) t"),
]


@dataclass
class Run:
    query: str
    # bad, grid, tuned (from the bad run), best (of the grid, again) or retuned (from that best)
    role: str
    settings: dict[str, str]
    script: str = ""  # What tune printed.
    dag_id: str = ""
    duration_ms: int = 0
    rows: list[str] = field(default_factory=list)
    recording: str = ""  # Its folder's name.

    @property
    def advice(self) -> list[str]:
        return re.findall("^SET (.*);", self.script, re.M)


def settings_of(*layers: Settings) -> dict[str, str]:
    return {key: text(value) for layer in (USUAL, *layers) for key, value in layer.items()}


def statements(settings: Settings, script: str, sql: str) -> str:
    return "".join(f"set {key}={value};\n" for key, value in settings.items()) + f"{script}{sql};\n"


def rows_of(beeline: str) -> list[list[str]]:
    """Each query's rows, sorted."""
    return [sorted(re.findall(r"^\|.*\|$", output, re.M))
            for output in re.split(r"^\d+ rows? selected", beeline, flags=re.M)[:-1]]


def play(lab: Lab, runs: list[Run], out: Path) -> None:
    """Records the runs in `out`, and saves them there with what became of each."""
    queries = {query.name: query for query in QUERIES}
    cold = [run for run in runs if queries[run.query].cold or "needs a new session" in run.script]
    warm = [run for run in runs if not any(run is other for other in cold)]
    warm_up = [statements(settings_of(more), "", sql) for more, sql in WARM_UP if warm]
    # An extra run comes first, or only a query's reruns would find its code compiled.
    warm = [each for name, its in groupby(warm, lambda run: run.query)
            for each in (replace(grid_of(queries[name])[-1], role="primer"), *its)]

    def script(run: Run) -> str:
        sql = queries[run.query].sql
        # Under another text, tezlens cannot learn from the primer as from an earlier run.
        primer = sql.replace("select ", "select 0 as primer, ", 1)
        return statements(run.settings, run.script, primer if run.role == "primer" else sql)

    sessions = ["".join([*warm_up, *map(script, warm)]), *map(script, cold)]
    record.record(lab, Scenario(
        name=out.name, about="Queries that are run again with other settings", tables=TABLES,
        sessions=[Session("!reconnect\n".join(filter(None, sessions)))], timeout_seconds=3600), out)
    dags = sorted(truth_of(out)["dags"], key=lambda dag: int(dag["submitted_ms"]))[len(warm_up):]
    rows = rows_of((out / "beeline-1.txt").read_text(errors="replace"))[len(warm_up):]
    if not len(warm + cold) == len(dags) == len(rows):
        raise LabError(f"{len(warm + cold)} queries gave {len(dags)} DAGs and {len(rows)} results; "
                       f"see {out}/beeline-1.txt")
    for run, dag, its_rows in zip(warm + cold, dags, rows):
        run.dag_id, run.duration_ms = dag["id"], dag["finished_ms"] - dag["started_ms"]
        run.rows, run.recording = its_rows, out.name
    (out / "runs.json").write_text(json.dumps(list(map(asdict, runs)), indent=1) + "\n")


def runs_in(folder: Path) -> list[Run]:
    return [Run(**run) for saved in sorted(folder.glob("*/runs.json"))
            for run in json.loads(saved.read_text())]


def fastest(runs: Iterable[Run], query: str) -> Run:
    by_time = {run.duration_ms: run for run in runs if (run.query, run.role) == (query, "grid")}
    return by_time[min(by_time)]


class Asker:
    """Asks tezlens about the runs of one stack's folder. It reads each recording once."""

    def __init__(self, folder: Path, form: str) -> None:
        self.folder, self.form = folder, form
        self.databases = tempfile.TemporaryDirectory()

    def tezlens(self, *words: object) -> str:
        done = subprocess.run([TEZLENS, *map(str, words)], capture_output=True, text=True)
        if done.returncode != 0:
            raise LabError(f"tezlens {words[0]} exited with {done.returncode}:\n{done.stderr}")
        return done.stdout

    def ask(self, command: str, run: Run, *more: str) -> str:
        database = Path(self.databases.name, run.recording)
        if not database.exists():
            self.tezlens("ingest", "--db", database,
                         *(self.folder / run.recording / part for part in FORMS[self.form]))
        return self.tezlens(command, "--db", database, "--id", run.dag_id, *more)


def grid_of(query: Query) -> list[Run]:
    return [Run(query.name, "bad", settings_of(query.bad)),
            *(Run(query.name, "grid", settings_of(query.bad, more)) for more in query.grid)]


def contest(asker: Asker, runs: list[Run], query: str) -> list[Run]:
    """The bad run and the best of the grid with tune's scripts, and that best as it was."""
    bad = next(run for run in runs if run.query == query and run.role == "bad")
    best = fastest(runs, query)
    tuned = Run(query, "tuned", bad.settings, asker.ask("tune", bad))
    retuned = Run(query, "retuned", best.settings, asker.ask("tune", best))
    return [tuned, Run(query, "best", best.settings), *([retuned] if retuned.advice else [])]


def record_all(lab: Lab, out: Path, advice: bool, only_held_out: bool) -> None:
    """Records the grids that `out` lacks, and then every query with tune's script."""
    folder = out / lab.name
    queries = [query for query in QUERIES
               if query.stack == lab.name and (query.held_out or not only_held_out)]
    known = {run.query for run in runs_in(folder)}
    if missing := [run for query in queries if query.name not in known for run in grid_of(query)]:
        play(lab, missing, folder / f"grid-{len(list(folder.glob('grid-*/runs.json'))) + 1}")
    if not advice:
        return
    runs, asker = runs_in(folder), Asker(folder, "logs+histories")
    play(lab, [replace(run) for query in queries
               for run in contest(asker, runs, query.name) * ROUNDS], folder / "advice")
