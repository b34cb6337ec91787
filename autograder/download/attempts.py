"""Recognises which system a download is from, and sorts its files into students' attempts."""

from collections import defaultdict
from dataclasses import dataclass

from ..archives import File
from ..lms.systems import BRIGHTSPACE, CANVAS, PLAIN
from .names import READERS, Claim
from .plain import is_work, read_plain

Attempt = list[Claim]


@dataclass(frozen=True)
class Sorted:
    system: str
    attempts: dict[str, list[Attempt]]  # by the system's id, oldest first
    unplaced: dict[str, str]  # why, by path


def sort_download(files: list[File], titles: list[str]) -> Sorted:
    """`titles` are the assignment's name, and then its notebooks' names."""
    system, claims = max(
        ((system, read(files)) for system, read in READERS.items()), key=lambda pair: len(pair[1])
    )
    unplaced: dict[str, str] = {}
    # A student's own name for a file can look like Canvas's by chance, but not like the others'.
    least = sum(is_work(file.parts[-1]) for file in files) / 3 if system == CANVAS else 0
    if len(claims) <= least:
        system, (claims, unplaced) = PLAIN, read_plain(files, titles)
    grouped: dict[str, dict[str, Attempt]] = defaultdict(lambda: defaultdict(list))
    for claim in claims:
        grouped[claim.lms_id][claim.time].append(claim)
    attempts = {}
    for lms_id, by_time in grouped.items():
        in_order = [by_time[time] for time in sorted(by_time)]
        if system == CANVAS and len({claim.name for claim in in_order[0]}) > 1:
            reason = "These have one id but different names. Remove those that do not belong."
            unplaced |= {claim.file.path: reason for claim in in_order[0]}
        else:
            attempts[lms_id] = in_order
    placed = {claim.file for claim in claims}
    reason = f"Not named as {system} names a student's file."
    if system == PLAIN:
        reason = "Not a notebook or folder named for a student."
    for file in files:
        if file not in placed and not (system == BRIGHTSPACE and file.parts[-1] == "index.html"):
            unplaced.setdefault(file.path, reason)
    return Sorted(system, attempts, unplaced)
