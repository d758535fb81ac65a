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


@dataclass(frozen=True)
class Table:
    rows: int
    files: int = 1
    gzip: bool = False


@dataclass(frozen=True)
class Session:
    sql: str
    user: str = "hive"
    after: str = ""  # It starts when HiveServer2's log matches this.
    fails: bool = False


@dataclass(frozen=True)
class Action:
    do: str
    after: str

    def __post_init__(self) -> None:
        if self.do != "kill-am":
            raise ValueError(f"the only action is kill-am, not {self.do}")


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
