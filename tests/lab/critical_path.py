"""Holds tezlens's critical path against the dependencies that Tez wrote into its JSON history.

The reference takes each step back as Tez's CriticalPathAnalyzer does. It is not that program.
"""
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from .check import explain, truth_of
from .errors import LabError
from .truth import Facts


@dataclass(frozen=True)
class Attempt:
    id: str
    state: str
    container: str | None
    created: int
    started: int
    finished: int
    caused_by: str | None = None  # The attempt that it replaces, or that found its output lost.
    inputs: tuple[tuple[int, str], ...] = ()  # When its last input came, and from which attempt.


Attempts = dict[str, Attempt]


def records_of(files: list[Path]) -> Iterator[Facts]:
    for file in files:
        # What follows the last separator is nothing, or a record that a killed AM left cut.
        yield from map(json.loads, file.read_bytes().split(b"\x01\n")[:-1])


def read_history(files: list[Path]) -> dict[str, Attempts]:
    """The attempts that ended, for each DAG."""
    facts: dict[str, Facts] = defaultdict(dict)
    for record in records_of(files):
        if record["entitytype"] == "TEZ_TASK_ATTEMPT_ID":
            facts[record["entity"]] |= record["otherinfo"] | {
                each["entitytype"]: each["entity"] for each in record.get("relatedEntities", [])}
    dags: dict[str, Attempts] = defaultdict(dict)
    for name, each in facts.items():
        if "endTime" in each:
            inputs = each.get("lastDataEvents", {}).get("lastDataEvents", [])
            dags["_".join(["dag", *name.split("_")[1:4]])][name] = Attempt(
                name, each["status"], each.get("containerId"), each["creationTime"],
                each["startTime"], each["endTime"], each.get("creationCausalAttempt") or None,
                tuple((event["ts"], event.get("TEZ_TASK_ATTEMPT_ID", "")) for event in inputs))
    return dags


def last_attempts(attempts: Attempts) -> list[Attempt]:
    """More than one only if they ended in the same millisecond."""
    ended = [each for each in attempts.values() if each.state in ("SUCCEEDED", "FAILED")]
    end = max((each.finished for each in ended), default=None)
    return [each for each in ended if each.finished == end]


def awaited(attempt: Attempt, until: int, attempts: Attempts) -> tuple[str | None, int]:
    """The attempt that this one depended on before the time `until`, and when that wait ended."""
    arrived, producer = max((each for each in attempt.inputs if each[0] < until), default=(0, ""))
    if attempt.caused_by and arrived <= attempt.created:
        earlier = attempts.get(attempt.caused_by)
        if earlier and earlier.id.rpartition("_")[0] == attempt.id.rpartition("_")[0]:
            return earlier.id, earlier.finished
        return attempt.caused_by, attempt.created
    return (producer, arrived) if producer else (None, attempt.created)


def held_container(holder: Attempt, attempt: Attempt, ready: int, attempts: Attempts) -> bool:
    """Whether `attempt`, whose input was there at `ready`, had to wait for the end of `holder`."""
    if attempt.started < ready or not attempt.created < holder.finished <= attempt.started:
        return False
    before = [each for each in attempts.values()
              if each.container == attempt.container and 0 < each.started < attempt.started]
    if before:
        return holder == max(before, key=lambda each: each.started)
    # A new container takes the room of one that was given back.
    return holder.container is not None and not any(
        each.container == holder.container and each.started > holder.started
        for each in attempts.values())


def compare(path: list[str], attempts: Attempts) -> tuple[str | None, int]:
    """The first fault from the path's end, and how many waits for a container it followed."""
    for unknown in sorted(set(path) - set(attempts)):
        return f"the history has no {unknown}", 0
    last = last_attempts(attempts)
    if not path or attempts[path[-1]] not in last:
        return f"it ends with {path[-1] if path else 'no attempt'}, not {last[0].id}", 0
    until, waits = last[0].finished, 0
    for name, before in zip(reversed(path), [*reversed(path[:-1]), None]):
        expected, until = awaited(attempts[name], until, attempts)
        if before == expected:
            continue
        if not before or not held_container(attempts[before], attempts[name], until, attempts):
            return (f"before {name} it has {before or 'no attempt'}, "
                    f"not {expected or 'the splits'}"), waits
        until, waits = attempts[before].finished, waits + 1
    return None, waits


def attempts_on(segments: list[Facts]) -> list[str]:
    names: list[str] = [each["attempt_id"] for each in segments if each["attempt_id"]]
    return [name for name, _ in groupby(names)]


def score(recordings: list[Path]) -> bool:
    results = []
    for recording in recordings:
        truth_of(recording)
        files = sorted(recording.glob("tez-json/*"))
        if not files:
            raise LabError(f"{recording} has no tez-json; name what `run` saved")
        said, complaints = explain(files)
        print(recording, *complaints, sep="\n  ")
        paths = {dag["dag_id"]: attempts_on(dag.get("critical_path") or [])
                 for dag in (said or {}).get("dags", [])}
        ended = {each["entity"] for each in records_of(files)
                 if "endTime" in each.get("otherinfo", {})}
        for dag_id, attempts in read_history(files).items():
            if dag_id not in ended:
                print(f"  no end {dag_id}: the history stops before it does")
            elif last_attempts(attempts):
                path = paths.get(dag_id, [])
                fault, waits = compare(path, attempts)
                results.append(not fault)
                print(f"  WRONG  {dag_id}: {fault}" if fault else
                      f"  right  {dag_id}: {len(path)} attempts, {waits} by their container")
    if not results:
        raise LabError("no attempt succeeded or failed in these recordings")
    print(f"{sum(results)} of {len(results)} DAGs right")
    return all(results)
