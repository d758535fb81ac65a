"""Holds tezlens's critical paths, and its speed, against Tez's CriticalPathAnalyzer."""
import json
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from .check import TEZLENS, explain, truth_of
from .errors import LabError
from .tez_analyzer import Analyzer, Answer, Attempt, run
from .truth import Facts

SEPARATOR = b"\x01\n"
TIMED_DAGS = 20


@dataclass(frozen=True)
class Dag:
    id: str
    recording: Path
    history: Path
    path: list[str]  # The attempts of tezlens's critical path.


def held_container(holder: Attempt, attempt: Attempt, ready: int,
                   attempts: dict[str, Attempt]) -> bool:
    """Whether `attempt`, whose input was there at `ready`, had to wait for the end of `holder`."""
    if attempt.started < ready or not attempt.created < holder.finished <= attempt.started:
        return False
    before = [each for each in attempts.values()
              if each.container == attempt.container and 0 < each.started < attempt.started]
    if before:
        return holder == max(before, key=lambda each: each.started)
    # A new container takes the room of one that was given back.
    return bool(holder.container) and not any(
        each.container == holder.container and each.started > holder.started
        for each in attempts.values())


def compare(path: list[str], answer: Answer) -> tuple[str | None, int]:
    """The first difference from the path's end, and how many waits for a container it followed."""
    attempts, steps, waits = answer.attempts, list(answer.steps), 0
    for unknown in sorted(set(path) - set(attempts)):
        return f"the analyzer knows no {unknown}", 0
    if not path or path[-1] != steps[-1].attempt:
        return f"it ends with {path[-1] if path else 'no attempt'}, not {steps[-1].attempt}", 0
    for name, before in zip(reversed(path), [*reversed(path[:-1]), None]):
        ready = steps.pop().since
        expected = steps[-1].attempt if steps else None
        if before == expected:
            continue
        if not before or not held_container(attempts[before], attempts[name], ready, attempts):
            return (f"before {name} it has {before or 'no attempt'}, "
                    f"not {expected or 'the splits'}"), waits
        steps, waits = list(attempts[before].steps), waits + 1
    return None, waits


def attempts_on(segments: list[Facts]) -> list[str]:
    names: list[str] = [each["attempt_id"] for each in segments if each["attempt_id"]]
    return [name for name, _ in groupby(names)]


def whole_records(files: list[Path]) -> list[bytes]:
    # What follows the last separator is nothing, or a record that a killed AM left cut.
    return [record for file in files for record in file.read_bytes().split(SEPARATOR)[:-1]]


def dags_of(recording: Path, scratch: Path) -> Iterator[Dag]:
    truth_of(recording)
    files = sorted(recording.glob("tez-json/*"))
    if not files:
        raise LabError(f"{recording} has no tez-json; name what `run` saved")
    said, complaints = explain(files)
    for complaint in complaints:
        print(f"{recording}: {complaint}")
    paths = {dag["dag_id"]: attempts_on(dag.get("critical_path") or [])
             for dag in (said or {}).get("dags", [])}
    # The analyzer reads one file, and no cut record. Each attempt of an AM writes its own.
    for application, parts in groupby(files, lambda file: file.name.rpartition("_")[0]):
        records = whole_records(list(parts))
        history = Path(tempfile.mkdtemp(dir=scratch)) / f"{application}_000001"
        history.write_bytes(b"".join(record + SEPARATOR for record in records))
        events = [each for each in map(json.loads, records) if each["entitytype"] == "TEZ_DAG_ID"]
        ended = {each["entity"] for each in events if "endTime" in each.get("otherinfo", {})}
        for dag_id in dict.fromkeys(each["entity"] for each in events):
            if dag_id in ended:
                yield Dag(dag_id, recording, history, paths.get(dag_id, []))
            else:
                print(f"{recording}: the history stops before {dag_id} does")


def judge(dag: Dag, answer: Answer) -> tuple[str, str]:
    """The verdict, and its reason."""
    if answer.error or not answer.steps:
        return "no answer", answer.error or "the analyzer finds no attempt that succeeded or failed"
    difference, waits = compare(dag.path, answer)
    if difference:
        return "DIFFERENT", difference
    return ("container" if waits else "same",
            f"{len(dag.path)} attempts, {waits} by their container")


def milliseconds(work: Callable[..., None], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - start)


def report_speed(dags: list[Dag], analyzer: Analyzer) -> None:
    count = min(TIMED_DAGS, len(dags))
    times = [(milliseconds(analyzer.run_alone, dag.history, dag.id),
              milliseconds(run, TEZLENS, "explain", "--id", dag.id, dag.history))
             for dag in (dags[number * len(dags) // count] for number in range(count))]
    theirs = statistics.median(analyzer_ms for analyzer_ms, _ in times)
    ours = statistics.median(tezlens_ms for _, tezlens_ms in times)
    ratios = [analyzer_ms / tezlens_ms for analyzer_ms, tezlens_ms in times]
    print(f"Medians of {count} DAGs: the analyzer {theirs:.0f} ms, tezlens {ours:.1f} ms, "
          f"{theirs / ours:.0f} times as fast (one DAG: {min(ratios):.0f} to {max(ratios):.0f})")


def score(recordings: list[Path], classpath: str | None) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        dags = [dag for recording in recordings for dag in dags_of(recording, Path(scratch))]
        analyzer = Analyzer(classpath, Path(scratch))
        answers = analyzer.answers([(dag.history, dag.id) for dag in dags])
        verdicts: Counter[str] = Counter()
        compared = []
        for dag, answer in zip(dags, answers, strict=True):
            verdict, reason = judge(dag, answer)
            print(f"{verdict:9}  {dag.recording}  {dag.id}: {reason}")
            verdicts[verdict] += 1
            if answer.steps:
                compared.append(dag)
        if not compared:
            raise LabError("the analyzer finds no path in these recordings")
        print(f"Of {len(compared)} DAGs, {verdicts['same']} have the same attempts, "
              f"{verdicts['container']} differ only by waits for a container, and "
              f"{verdicts['DIFFERENT']} differ otherwise. "
              f"The analyzer has no answer for {verdicts['no answer']} more.", flush=True)
        report_speed(compared, analyzer)
    return not verdicts["DIFFERENT"]
