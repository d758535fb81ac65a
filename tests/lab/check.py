"""Holds what `tezlens explain` says of a recording against the recording's truth."""
import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .errors import LabError
from .install import HERE
from .truth import Facts

TEZLENS = os.environ.get("TEZLENS", HERE.parents[1] / "build/tezlens")

# Each of these sets of files holds all that is needed to explain every count.
WHOLE = {
    "yarn-logs": ("hiveserver2.log*", "yarn-logs"),
    "tfile": ("hiveserver2.log*", "tfile"),
    "ifile": ("hiveserver2.log*", "ifile"),
}
# Each of these holds a part. What tezlens says of it must be true, but it may say less.
PARTIAL = {
    "hiveserver2": ("hiveserver2.log*",),
    "beeline": ("beeline-*",),
    "operation-logs": ("operation-logs",),
    "tez-json": ("tez-json",),
    "snappy": ("compressed/*.snappy",),
    "lz4": ("compressed/*.lz4",),
}

# This is true, and no refusal, where an AM was killed in the middle of a line.
KILLED_AM_NOTE = "as it does when an AM was killed"


def explain(files: list[Path]) -> tuple[Facts | None, list[str]]:
    """The document, if there is one, and the complaints."""
    done = subprocess.run([TEZLENS, "explain", "--format", "json", *files],
                          capture_output=True, text=True)
    complaints = done.stderr.splitlines()
    if done.returncode != 0:
        complaints.append(f"explain exited with {done.returncode}")
    return json.loads(done.stdout) if done.stdout else None, complaints


def vertex_faults(true: Facts, said: Facts | None, whole: bool) -> Iterator[str]:
    if said is None:
        if whole:
            yield "is missing"
        return
    if said["tasks"] != true["tasks"] and (whole or said["tasks"] is not None):
        yield f"has {said['tasks']} tasks, not {true['tasks']}"
    can_be_explained = whole and true["tasks"] is not None
    if said["verdict"] == "mismatch" or (can_be_explained and said["verdict"] != "consistent"):
        yield " ".join([f"is {said['verdict']}", *(f"({gap['what']})" for gap in said["missing"])])


def explanation_faults(truth: Facts, said: Facts, whole: bool) -> Iterator[str]:
    dags = {dag["dag_id"]: dag for dag in said["dags"]}
    vertices = {(vertex["dag_id"], vertex["vertex"] or vertex["vertex_id"]): vertex
                for vertex in said["vertices"]}
    for true in truth["dags"]:
        dag = dags.pop(true["id"], None)
        if dag is None:
            if whole:
                yield f"{true['id']} is missing"
                continue
            # Beeline's output does not always name the DAG.
            dag = next((dags.pop(key) for key in dags if dags[key]["query_id"] == true["query_id"]),
                       None)
            if dag is None:
                yield f"{true['id']} is missing"
                continue
        for key in ("query_id", "state"):
            if dag[key] != true.get(key) and (whole or dag[key] is not None):
                yield f"{true['id']} has {key} {dag[key]}, not {true.get(key)}"
        for vertex in true["vertices"]:
            found = vertices.pop((dag["dag_id"], vertex["name"]), None)
            if not whole and not found:  # A history that was cut may have only the vertex's id.
                found = vertices.pop((dag["dag_id"], vertex["id"]), None)
            for fault in vertex_faults(vertex, found, whole):
                yield f"{true['id']} {vertex['name']} {fault}"
    yield from (f"{key} never ran" for key in dags)
    yield from (f"{dag_id} has no vertex {name}" for dag_id, name in vertices)


def truth_of(recording: Path) -> Facts:
    if not (recording / "truth.json").is_file():
        raise LabError(f"{recording} is not a recording: it has no truth.json")
    truth: Facts = json.loads((recording / "truth.json").read_text())
    return truth


def scenario_faults(recording: Path) -> Iterator[str]:
    """Whether the cluster did what the scenario is meant to show. tezlens has no part in this."""
    truth = truth_of(recording)
    statements = truth.get("statements", [])
    for number, session in enumerate(truth["sessions"], 1):
        causes = sum(each["kind"] == "cause" and each["session"] == number for each in statements)
        if (bool(session["exit_code"] or session["errors"]) != session["fails"]
                or causes not in (0, session["errors"])):
            yield (f"session {number} had {session['errors']} errors, "
                   f"and exited with {session['exit_code']}")
    if not truth["dags"]:
        yield "no DAG ran"
    yield from (f"HiveServer2 never compiled '{each['sql']}'"
                for each in statements if not each["query_id"])
    yield from (f"no log has '{pattern}'" for pattern in truth["missing_evidence"])
    if truth["overrides"]:  # Other settings are meant to give other counts.
        return
    counts = {f"{number}/{vertex['name']}": vertex["tasks"]
              for number, dag in enumerate(truth["dags"], 1) for vertex in dag["vertices"]}
    for name, tasks in truth["planted"].get("tasks", {}).items():
        if counts.get(name) != tasks:
            yield f"{name} ran {counts.get(name)} tasks, but {tasks} were planted"


def faults(recording: Path, forms: list[str] | None = None) -> list[str]:
    """Empty if all is right. It reads the `forms` named, or else all that the recording has."""
    truth = truth_of(recording)
    found = [f"scenario: {fault}" for fault in scenario_faults(recording)]
    read = []
    for form, patterns in (WHOLE | PARTIAL).items():
        files = [sorted(recording.glob(pattern)) for pattern in patterns]
        if all(files) and form in (forms or [form]):
            read.append(form)
            said, complaints = explain(sum(files, []))
            if any(dag.get("am_attempt", 1) > 1 for dag in truth["dags"]):
                complaints = [line for line in complaints if KILLED_AM_NOTE not in line]
            if said:
                complaints += explanation_faults(truth, said, form in WHOLE)
            found += [f"{form}: {complaint}" for complaint in complaints]
    return found + [f"{form}: its files are missing" for form in forms or ["yarn-logs"]
                    if form not in read]
