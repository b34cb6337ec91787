"""A built assignment as files in the zip, and back again in Gradescope's container."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ..cells import Cell
from ..course.assignment import Assignment, Master
from ..kernel.policy import SandboxPolicy
from ..limits import Limits


@dataclass(frozen=True)
class PackedAssignment(Assignment):
    """An assignment held wholly in memory, as its files are shut away before any code runs."""

    solutions: dict[str, list[Cell]]

    def solution(self, master: Master) -> list[Cell]:
        return self.solutions.get(master.name, [])

    def as_released(self) -> "PackedAssignment":
        masters = tuple(master.without_hidden_tests() for master in self.masters)
        support = {n: content for n, content in self.support.items() if n not in self.withheld}
        return replace(self, masters=masters, support=support, withheld=())


def pack(assignment: Assignment, policy: SandboxPolicy, ignore: list[str]) -> dict[str, bytes]:
    description = {
        "name": assignment.name,
        "masters": [asdict(master) for master in assignment.masters],
        "solutions": {
            m.name: list(map(asdict, assignment.solution(m))) for m in assignment.masters
        },
        "support": list(assignment.support),
        "students_own": list(assignment.students_own),
        "withheld": assignment.withheld,
        "policy": asdict(replace(policy, readable=(), secret=())),
        "ignore": ignore,
    }
    files = {f"files/{name}": content for name, content in assignment.solution_files.items()}
    return {"assignment.json": json.dumps(description).encode(), **files}


def unpack(folder: Path) -> tuple[PackedAssignment, SandboxPolicy, list[str]]:
    packed = json.loads((folder / "assignment.json").read_bytes())
    masters = tuple(
        Master(**master | {"cells": tuple(Cell(**cell) for cell in master["cells"])})
        for master in packed["masters"]
    )
    support, own = (
        {name: (folder / "files" / name).read_bytes() for name in packed[kind]}
        for kind in ("support", "students_own")
    )
    solutions = {name: [Cell(**c) for c in cells] for name, cells in packed["solutions"].items()}
    assignment = PackedAssignment(
        packed["name"], folder, masters, support, own, tuple(packed["withheld"]), solutions
    )
    policy = SandboxPolicy(**packed["policy"] | {"limits": Limits(**packed["policy"]["limits"])})
    return assignment, policy, packed["ignore"]
