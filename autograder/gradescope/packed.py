"""A built assignment as files in the zip, and back again in Gradescope's container."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from traitlets.config import Config

from ..cells import Cell, Json
from ..course.assignment import Assignment, Master


@dataclass(frozen=True)
class Packed(Assignment):
    """An assignment held wholly in memory, as its files are shut away before any code runs."""

    solutions: dict[str, list[Cell]]
    released: list[str]  # the support files that students were given

    def solution(self, master: Master) -> list[Cell]:
        return self.solutions.get(master.name, [])

    def as_released(self) -> "Packed":
        masters = tuple(master.without_hidden_tests() for master in self.masters)
        support = {name: self.support[name] for name in self.released}
        return replace(self, masters=masters, support=support, solutions={})


def pack(assignment: Assignment, withheld: list[str], config: Json) -> dict[str, bytes]:
    description = {
        "name": assignment.name,
        "masters": [asdict(master) for master in assignment.masters],
        "solutions": {
            m.name: list(map(asdict, assignment.solution(m))) for m in assignment.masters
        },
        "support": list(assignment.support),
        "students_own": list(assignment.students_own),
        "released": [name for name in assignment.support if name not in withheld],
        "config": config,
    }
    files = {f"files/{name}": content for name, content in assignment.solution_files.items()}
    return {"assignment.json": json.dumps(description).encode(), **files}


def unpack(folder: Path) -> tuple[Packed, Config]:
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
    assignment = Packed(
        packed["name"], folder, masters, support, own, solutions, packed["released"]
    )
    return assignment, Config(packed["config"])
