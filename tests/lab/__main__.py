"""The command line of the lab."""
import argparse
import contextlib
import os
import sys
import time
from pathlib import Path
from typing import NoReturn

from . import (check, critical_path, daemons, diagnose, record, rerun_scores, reruns, samples,
               scenario, tables, targets)
from .cluster import FS_SHELL, Lab
from .errors import LabError
from .install import HERE, install
from .stacks import STACKS

# These take the rest of the command line as it is.
PROGRAMS = {
    "beeline": "run Beeline, connected to HiveServer2",
    "dfs": "run `hdfs dfs`",
    "hadoop": "run a class of Hadoop",
    "exec": "run any program where it can reach the lab",
}


def setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise argparse.ArgumentTypeError(f"'{text}' is not KEY=VALUE")
    return key, value


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser(prog="./dev lab", description="See docs/lab.md.")
    commands = main.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, about in {"up": "install a stack and start it", "install": "only install it"}.items():
        commands.add_parser(name, help=about).add_argument("stack", choices=STACKS)
    run = commands.add_parser("run", help="run scenarios and record them")
    run.add_argument("scenarios", nargs="+", metavar="SCENARIO", help="a name, a file, or `all`")
    run.add_argument("--set", action="append", type=setting, default=[], metavar="KEY=VALUE",
                     help="a setting for every session, over the scenario's own")
    run.add_argument("--out", type=Path, metavar="DIR",
                     help="the recording; with several scenarios, a folder of recordings")
    checker = commands.add_parser("check", help="compare tezlens with the truth of recordings")
    checker.add_argument("recordings", nargs="+", type=Path, metavar="DIR")
    checker.add_argument("--form", action="append", choices=[*check.WHOLE, *check.PARTIAL],
                         help="read only these files of each")
    paths = commands.add_parser("critical-path", help="compare tezlens with Tez's own analyzer")
    paths.add_argument("recordings", nargs="+", type=Path, metavar="DIR")
    paths.add_argument("--analyzer", metavar="CLASSPATH",
                       help="tez-job-analyzer and tez-history-parser, if not from Maven Central")
    for name, about in {
            "diagnose": "score tezlens's diagnosis of the planted statements of recordings",
            "sample": "keep recordings in samples/, for the tests"}.items():
        commands.add_parser(name, help=about).add_argument("recordings", nargs="+", type=Path,
                                                           metavar="DIR")
    commands.add_parser("targets", help="rerun queries with whatif's advice, and score it")
    again = commands.add_parser("reruns", help="rerun queries with a grid, and with tune's script")
    again.add_argument("--out", type=Path, metavar="DIR", required=True)
    again.add_argument("--no-advice", action="store_true", help="record only the grids")
    again.add_argument("--held-out", action="store_true", help="run only the held-out queries")
    scorer = commands.add_parser("score-reruns", help="score whatif's time and tune on those runs")
    scorer.add_argument("out", type=Path, metavar="DIR")
    commands.add_parser("down", help="end every process of the lab")
    for name, about in PROGRAMS.items():
        commands.add_parser(name, help=about)
    return main


def run_program(name: str, words: list[str]) -> NoReturn:
    lab = Lab()
    command = {"beeline": lab.beeline_command(*words), "dfs": lab.java_command(FS_SHELL, *words),
               "hadoop": lab.java_command(*words), "exec": lab.command(*words)}[name]
    os.execvp(command[0], command)


def report(name: object, faults: list[str], good: str) -> bool:
    print(f"{name}: {'WRONG' if faults else good}", *faults, sep="\n  ", flush=True)
    return not faults


def run_scenarios(names: list[str], settings: dict[str, str], out: Path | None) -> bool:
    lab = Lab()
    scenarios = scenario.all_for(lab.name) if names == ["all"] else list(map(scenario.load, names))
    folder = out or HERE.parents[1] / "build/lab" / lab.name
    places = [out if out and len(scenarios) == 1 else folder / each.name for each in scenarios]
    for each, place in zip(scenarios, places):
        record.refuse_if_unfit(lab, each, place)
    with contextlib.suppress(LabError):  # The scenario that it concerns tries again, and reports.
        tables.create(lab, scenarios)
    results = []
    for each, place in zip(scenarios, places):
        start = time.monotonic()
        try:
            record.record(lab, each, place, settings)
            faults = list(check.scenario_faults(place))
        except LabError as error:
            faults = [str(error)]
        results.append(report(place, faults, f"recorded in {time.monotonic() - start:.0f} s"))
    return all(results)


def main(words: list[str]) -> bool:
    if words and words[0] in PROGRAMS:
        run_program(words[0], words[1:])
    options = parser().parse_args(words)
    match options.command:
        case "install":
            install(options.stack)
        case "up":
            daemons.up(options.stack)
        case "down":
            daemons.down()
        case "run":
            return run_scenarios(options.scenarios, dict(options.set), options.out)
        case "sample":
            print(*map(samples.keep, options.recordings), sep="\n")
        case "targets":
            lab = Lab()
            return targets.score(lab, HERE.parents[1] / "build/lab" / lab.name / "targets")
        case "reruns":
            reruns.record_all(Lab(), options.out, not options.no_advice, options.held_out)
        case "score-reruns":
            return rerun_scores.score(options.out)
        case "diagnose":
            return diagnose.score(options.recordings)
        case "critical-path":
            return critical_path.score(options.recordings, options.analyzer)
        case "check":
            return all([report(folder, check.faults(folder, options.form), "right")
                        for folder in options.recordings])
    return True


if __name__ == "__main__":
    try:
        sys.exit(0 if main(sys.argv[1:]) else 1)
    except (LabError, OSError) as error:
        print(f"lab: {error}", file=sys.stderr)
        sys.exit(2)
