from pathlib import Path

from ..files import write_atomically
from ..publish.export import grades_csv
from .results import load_results
from .summary import say_holds, say_standing
from .terminal import count, say


def run(folder: Path, name: str, output: Path) -> int:
    _, assignment, results = load_results(folder, name)
    write_atomically(output, grades_csv(assignment, results))
    say(f"Wrote the grades of {count(len(results), 'student')} to {output}.")
    say_standing(assignment, results)
    say_holds(results)
    statuses = {result.status for result in results}
    if statuses & {"held", "needs-manual"}:
        say("Next: only the rows that say `graded` are final. Finish the rest and export again.")
    else:
        say("Next: upload the file, or open it in a spreadsheet.")
    return 1 if "held" in statuses else 0
