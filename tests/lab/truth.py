"""Puts the lines that TruthService.java wrote together, as DAGs with vertices with attempts."""
import json
from pathlib import Path
from typing import Any

Facts = dict[str, Any]


def dags_of(lines: Path) -> list[Facts]:
    by_id: dict[str, Facts] = {}
    for line in lines.read_text().splitlines():
        facts = json.loads(line)
        by_id.setdefault(facts["id"], {}).update(facts)

    def below(parent: Facts, kind: str) -> list[Facts]:
        prefix = f"{kind}_{parent['id'].partition('_')[2]}_"
        return [by_id[key] for key in sorted(by_id) if key.startswith(prefix)]

    dags = [facts for key, facts in by_id.items() if key.startswith("dag_")]
    for dag in dags:
        dag["application_id"] = lines.stem
        dag["query_id"] = dag.pop("caller_id").partition("_User:")[0]  # Hive 4 adds the user.
        dag["vertices"] = below(dag, "vertex")
        planned = dag.pop("planned_tasks")
        for vertex in dag["vertices"]:
            vertex["attempts"] = below(vertex, "attempt")
            vertex["planned_tasks"] = planned[vertex["name"]]
            for key in ("tasks", "planned_tasks"):
                if vertex[key] < 0:  # Tez's way to say that the count was not set.
                    vertex[key] = None
    return dags
