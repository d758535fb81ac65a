"""Scores what `tezlens explain` says of each planted statement: its first finding, or its cause."""
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .check import explain, scenario_faults, truth_of
from .errors import LabError
from .truth import Facts

LOGS = ("hiveserver2.log*", "yarn-logs")
FORMS = {"logs": LOGS, "logs+histories": (*LOGS, "tez-json", "hive-proto")}
LEAST_PERCENT = 90
KINDS = {"finding": "slow", "cause": "failed", "healthy": "healthy"}
NO_WARNING = "no warning"


@dataclass(frozen=True)
class Answer:
    stack: str
    form: str
    kind: str
    query_id: str
    expected: str
    got: str

    @property
    def right(self) -> bool:
        return self.got == self.expected


def diagnosis(kind: str, query_id: str, said: Facts) -> str:
    """A rule, a cause or NO_WARNING. What stands in brackets is never right."""
    causes = {str(failure["cause"]) for failure in said.get("failures", [])
              if failure["query_id"] == query_id}
    if kind == "cause":  # A query that Hive ran again has several entries, and one root cause.
        return ", ".join(sorted(causes)) or "(no failure)"
    if causes:
        return "(a failure)"
    dags = [dag for dag in said.get("dags", []) if dag["query_id"] == query_id]
    if not dags:
        return "(no DAG)"
    if any("findings" not in dag for dag in dags):
        return "(not audited)"
    if kind == "finding":
        findings = max(dags, key=lambda dag: dag["duration_ms"] or 0)["findings"]
        return str(findings[0]["rule"]) if findings else "(no finding)"
    return ", ".join(finding["rule"] for dag in dags for finding in dag["findings"]
                     if finding["severity"] in ("warning", "error")) or NO_WARNING


def answers(recording: Path) -> Iterator[Answer]:
    truth = truth_of(recording)
    if not truth.get("statements"):
        return
    for fault in scenario_faults(recording):
        raise LabError(f"{recording} does not show what was planted: {fault}")
    for form, patterns in FORMS.items():
        said, complaints = explain([file for pattern in patterns
                                    for file in sorted(recording.glob(pattern))])
        if said is None:
            print(f"{recording}, {form}:", *complaints, sep="\n  ")
        for each in truth["statements"]:
            yield Answer(truth["stack"], form, each["kind"], each["query_id"],
                         each["name"] or NO_WARNING,
                         diagnosis(each["kind"], each["query_id"], said or {}))


def totals(all_answers: list[Answer]) -> Iterator[tuple[str, bool]]:
    """A line for each stack, form and kind, and whether that score is enough."""
    groups: dict[tuple[str, str, str], list[bool]] = defaultdict(list)
    for answer in all_answers:
        groups[answer.stack, answer.form, answer.kind].append(answer.right)
    for (stack, form, kind), results in sorted(groups.items()):
        least = 100 if kind == "healthy" else LEAST_PERCENT
        yield (f"{stack}, {form}, {KINDS[kind]}: {sum(results)} of {len(results)} right",
               100 * sum(results) >= least * len(results))


def score(recordings: list[Path]) -> bool:
    all_answers = []
    for recording in recordings:
        found = list(answers(recording))
        all_answers += found
        if found:
            print(recording)
        for query_id in dict.fromkeys(answer.query_id for answer in found):
            forms = [answer for answer in found if answer.query_id == query_id]
            got = "; ".join(f"{answer.form}: {answer.got}" for answer in forms)
            verdict = "right" if all(answer.right for answer in forms) else "WRONG"
            print(f"  {verdict}  {query_id}  expected {forms[0].expected}; {got}", flush=True)
    if not all_answers:
        raise LabError("none of these recordings has a planted statement")
    lines = dict(totals(all_answers))
    for line, enough in lines.items():
        print(line if enough else f"{line}, which is too few")
    return all(lines.values())
