"""Reads a scenario file. docs/lab.md describes the format."""
import hashlib
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .errors import LabError
from .stacks import STACKS

SCENARIOS = Path(__file__).resolve().parent / "scenarios"
MARK = re.compile(r"^[ \t]*--[ \t]*planted:(.*)\n?", re.M)
ACTIONS = ("kill-am", "kill-application", "pause-nodemanager")


@dataclass(frozen=True)
class Table:
    rows: int
    files: int = 1
    gzip: bool = False


@dataclass(frozen=True)
class Planted:
    """A statement, and the audit rule or the cause of failure that tezlens should name for it."""
    kind: str  # finding, cause or healthy
    name: str | None
    sql: str

    def query_id(self, server_log: str) -> str | None:
        words = r"\s+".join(map(re.escape, self.sql.split()))
        next_record = r"\s*\n\d{4}-\d\d-\d\d"
        found = re.search(rf"Compiling command\(queryId=(\S+)\): \s*{words}{next_record}",
                          server_log)
        return found[1] if found else None


@dataclass(frozen=True)
class Session:
    sql: str
    user: str = "hive"
    after: str = ""  # It starts when HiveServer2's log matches this.
    fails: bool = False

    @property
    def script(self) -> str:
        """Without the marks, so that no log gives the answer away."""
        return MARK.sub("", self.sql).strip()

    @property
    def statements(self) -> list[Planted]:
        found = []
        for mark in MARK.finditer(self.sql):
            words = re.fullmatch(r"healthy|(finding|cause) ([a-z-]+)", mark[1].strip())
            sql, end, _ = self.sql[mark.end():].partition(";")
            if not words:
                raise ValueError(f"'{mark[1].strip()}' is not healthy, finding RULE or cause CAUSE")
            if not end or MARK.search(sql):
                raise ValueError(f"no statement follows '{mark[0].strip()}'")
            found.append(Planted(words[1] or "healthy", words[2], " ".join(sql.split())))
        return found


@dataclass(frozen=True)
class Action:
    do: str
    after: str

    def __post_init__(self) -> None:
        if self.do not in ACTIONS:
            raise ValueError(f"the actions are {', '.join(ACTIONS)}, not {self.do}")


@dataclass(frozen=True)
class Scenario:
    name: str
    about: str
    sessions: list[Session]
    stacks: list[str] = field(default_factory=lambda: list(STACKS))
    tables: dict[str, Table] = field(default_factory=dict)
    setup: str = ""
    jars: list[str] = field(default_factory=list)
    settings: dict[str, object] = field(default_factory=dict)
    actions: list[Action] = field(default_factory=list)
    planted: dict[str, Any] = field(default_factory=dict)
    space_quotas: dict[str, int] = field(default_factory=dict)
    llap: bool = False
    timeout_seconds: int = 600

    @property
    def database(self) -> str:
        """Scenarios with the same tables share them, block placement and all."""
        return "lab_" + hashlib.sha256(repr((self.tables, self.setup)).encode()).hexdigest()[:8]


def load(name_or_path: str | Path) -> Scenario:
    path = Path(name_or_path)
    if not path.is_file():
        path = SCENARIOS / f"{name_or_path}.toml"
    if not path.is_file():
        known = ", ".join(sorted(file.stem for file in SCENARIOS.glob("*.toml")))
        raise LabError(f"{name_or_path} is neither a file nor one of: {known}")
    try:
        keys = tomllib.loads(path.read_text("utf-8-sig"))
        keys["tables"] = {name: Table(**table) for name, table in keys.get("tables", {}).items()}
        keys["sessions"] = [Session(**session) for session in keys.get("sessions", [])]
        keys["actions"] = [Action(**action) for action in keys.get("actions", [])]
        keys["settings"] = flattened(keys.get("settings", {}))
        scenario = Scenario(name=path.stem, **keys)
        if not scenario.sessions:
            raise ValueError("it has no [[sessions]]")
        written = [" ".join(sql.split()) for session in scenario.sessions
                   for sql in session.script.split(";")]
        for planted in (each for session in scenario.sessions for each in session.statements):
            if written.count(planted.sql) > 1:
                raise ValueError(f"its query is found by its text, but this is there twice: "
                                 f"{planted.sql}")
        for unknown in set(scenario.stacks) - set(STACKS):
            raise ValueError(f"there is no stack {unknown}")
        for pattern in [*(session.after for session in scenario.sessions),
                        *(action.after for action in scenario.actions),
                        *scenario.planted.get("evidence", [])]:
            re.compile(pattern)
    except (AttributeError, TypeError, ValueError, re.error) as error:
        raise LabError(f"{path} is not a scenario: {error}") from error
    return scenario


def flattened(settings: dict[str, object], prefix: str = "") -> dict[str, object]:
    """TOML reads a name with dots as tables within tables."""
    flat: dict[str, object] = {}
    for key, value in settings.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else {
            prefix + key: value}
    return flat


def all_for(stack: str) -> list[Scenario]:
    scenarios = (load(path) for path in sorted(SCENARIOS.glob("*.toml")))
    return [scenario for scenario in scenarios if stack in scenario.stacks]
