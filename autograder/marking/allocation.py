"""Shares answers among markers: by question where it can, and for good."""

import math
from collections import Counter

Group = list[str]  # the keys of identical answers, which are marked as one


def allocate(
    questions: list[list[Group]], markers: list[str], kept: dict[str, str]
) -> dict[str, str]:
    """Each answer's marker. Those in `kept` have one already."""
    allocation = dict(kept)

    def owner(group: Group) -> str | None:
        return next((kept[key] for key in group if key in kept), None)

    load = Counter(filter(None, (owner(group) for groups in questions for group in groups)))
    teams = [list(dict.fromkeys(filter(None, map(owner, groups)))) for groups in questions]
    free = [[group for group in groups if not owner(group)] for groups in questions]
    _complete_teams(teams, list(map(len, free)), markers, load)

    for groups, own_team, unowned in zip(questions, teams, free, strict=True):
        for group in groups:
            if marker := owner(group):
                allocation |= {key: marker for key in group if key not in kept}
        shares = Counter[str]()
        for _ in unowned:
            shares[min(own_team, key=lambda marker: load[marker] + shares[marker])] += 1
        load += shares
        # In runs, so that like answers stay with one marker.
        for group, marker in zip(unowned, shares.elements(), strict=True):
            allocation |= dict.fromkeys(group, marker)
    return allocation


def _complete_teams(
    teams: list[list[str]], sizes: list[int], markers: list[str], load: Counter[str]
) -> None:
    """A question with no marker gets the least busy. Then a marker with none joins the longest."""
    planned = Counter(load)
    for index in sorted(range(len(teams)), key=lambda index: -sizes[index]):
        if sizes[index] and not teams[index]:
            teams[index].append(marker := min(markers, key=lambda each: planned[each]))
            planned[marker] += sizes[index]
    for marker in (marker for marker in markers if not planned[marker]):
        each_has = [
            math.ceil(size / (len(team) or 1)) for size, team in zip(sizes, teams, strict=True)
        ]
        if any(each_has):
            teams[each_has.index(max(each_has))].append(marker)
