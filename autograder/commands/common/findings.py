"""How `build` and `check` show what they found."""

from ...release.findings import Finding
from .terminal import say


def say_findings(findings: list[Finding]) -> None:
    for finding in findings:
        problem = (f"  {line}" for line in finding.problem.splitlines())
        say("", finding.where, *problem, f"  Cure: {finding.cure}")
    if findings:
        say()
