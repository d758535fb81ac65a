"""Scores `whatif`'s time and `tune`'s advice on the runs that reruns.py recorded."""
import json
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from .errors import LabError
from .rerun_queries import QUERIES
from .reruns import FORMS, Asker, Run, fastest, runs_in

MOST_REPLAY_ERROR = 0.05
MOST_MEDIAN_ERROR = 0.15
LEAST_IN_RANGE = 0.85
MOST_MEDIAN_WIDTH = 0.5
CLEAR_DIFFERENCE = 0.15
LEAST_RIGHT_DIRECTION = 0.95
LEAST_MEDIAN_SPEED_UP = 2
MOST_HARM = 1.1
MOST_BEHIND_GRID = 1.2


@dataclass(frozen=True)
class Pair:
    """A run's time, a rerun's, and what was predicted for it. An unknown time is a miss."""
    before: int
    after: int
    predicted: int | None
    low: int | None
    high: int | None

    @property
    def error(self) -> float:
        return 1 if self.predicted is None else abs(self.predicted - self.after) / self.after

    @property
    def in_range(self) -> bool:
        return (self.low or 0) <= self.after <= (self.high or 0)

    @property
    def width(self) -> float:
        return ((self.high or 0) - (self.low or 0)) / self.after

    @property
    def right_direction(self) -> bool:
        return ((self.predicted or self.before) - self.before) * (self.after - self.before) > 0

    def unchanged(self) -> "Pair":
        """The prediction that the time stays as it was, give or take a quarter."""
        return Pair(self.before, self.after, self.before, self.before * 3 // 4,
                    self.before * 5 // 4)


def print_pairs(name: str, pairs: list[Pair]) -> bool:
    if not pairs:
        return True
    error, width = median(pair.error for pair in pairs), median(pair.width for pair in pairs)
    held = sum(pair.in_range for pair in pairs)
    clear = [pair for pair in pairs if abs(pair.after / pair.before - 1) >= CLEAR_DIFFERENCE]
    right = sum(pair.right_direction for pair in clear)
    print(f"  {name:26} median error {error:6.1%}, {held} of {len(pairs)} in range, "
          f"median width {width:.0%}, direction right in {right} of {len(clear)}")
    return (error <= MOST_MEDIAN_ERROR and held >= LEAST_IN_RANGE * len(pairs)
            and width <= MOST_MEDIAN_WIDTH and right >= LEAST_RIGHT_DIRECTION * len(clear))


def score_predictions(folders: list[Path], form: str) -> bool:
    held_out = {query.name for query in QUERIES if query.held_out}
    pairs: list[tuple[str, Pair]] = []
    replays = []
    print(f"From {form}:")
    for folder in folders:
        asker, runs = Asker(folder, form), runs_in(folder)
        bad = {run.query: run for run in runs if run.role == "bad"}
        for run in runs:
            said = json.loads(asker.ask("whatif", run, "--format", "json"))["dags"][0]
            replays.append(abs((said["replayed_ms"] or 0) / run.duration_ms - 1))
            if run.role != "grid":
                continue
            changed = [f"{key}={value}" for key, value in run.settings.items()
                       if value != bad[run.query].settings.get(key)]
            said = json.loads(asker.ask("whatif", bad[run.query], "--format", "json",
                                        *(f"--set={each}" for each in changed)))["dags"][0]
            pair = Pair(bad[run.query].duration_ms, run.duration_ms, said["duration_ms"],
                        said["duration_ms_low"], said["duration_ms_high"])
            pairs.append((run.query, pair))
            print(f"  {run.query:22} {pair.before:6} -> {pair.after:6} ms, predicted "
                  f"{pair.predicted} ({pair.low} to {pair.high}){'' if pair.in_range else ' OUT'}",
                  *changed)
    close = sum(error <= MOST_REPLAY_ERROR for error in replays)
    print(f"  replays: {close} of {len(replays)} within {MOST_REPLAY_ERROR:.0%}, "
          f"median error {median(replays):.1%}, largest {max(replays):.1%}")
    good = [print_pairs("all", [pair for _, pair in pairs]),
            print_pairs("held out", [pair for name, pair in pairs if name in held_out])]
    print_pairs("the time stays as it was", [pair.unchanged() for _, pair in pairs])
    return all(good)


def score_advice(runs: list[Run]) -> bool:
    """Times are medians of the rounds. "first" is the one run that won the grid."""
    speed_ups, faults = [], []
    print(f"{'query':22} {'bad':>6} {'tuned':>6} {'best':>6} {'first':>6} {'again':>6}")
    for query in dict.fromkeys(run.query for run in runs if run.role == "tuned"):
        bad, tuned, best, retuned = ([run for run in runs if (run.query, run.role) == (query, role)]
                                     for role in ("bad", "tuned", "best", "retuned"))
        bad_ms, tuned_ms, best_ms, retuned_ms = (
            median(run.duration_ms for run in each) for each in (bad, tuned, best, retuned or best))
        speed_ups.append(bad_ms / tuned_ms)
        rows = bad[0].rows
        checks = {"other rows": not rows or any(run.rows != rows for run in tuned + retuned),
                  "slower": tuned_ms > MOST_HARM * bad_ms,
                  "behind the grid": tuned_ms > MOST_BEHIND_GRID * best_ms,
                  "harms a well-set run": retuned_ms > MOST_HARM * best_ms}
        failed = [name.upper() for name, fails in checks.items() if fails]
        faults += failed
        print(f"{query:22} {bad_ms:6} {tuned_ms:6} {best_ms:6} "
              f"{fastest(runs, query).duration_ms:6} {retuned_ms if retuned else '-':>6}",
              *tuned[0].advice, *failed)
    if not speed_ups:
        print("tune's scripts were not run")
        return False
    print(f"median speed-up {median(speed_ups):.1f}, {len(faults)} faults")
    return median(speed_ups) >= LEAST_MEDIAN_SPEED_UP and not faults


def score(out: Path) -> bool:
    folders = [folder for folder in sorted(out.iterdir()) if runs_in(folder)]
    if not folders:
        raise LabError(f"{out} has no reruns; name the folder that `reruns --out` was given")
    return all([*(score_predictions(folders, form) for form in FORMS),
                score_advice([run for folder in folders for run in runs_in(folder)])])
