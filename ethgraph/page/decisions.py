"""A reviewer's form, as overrides.

For each contract that it shows, a form has `seen:ADDRESS`, the version of its override when the page was
drawn, and any number of `answer:ADDRESS`, of which the last that is not empty counts. An answer is
`usage:NAME`, `category:NAME`, both with a space between, `remove`, or `same` for the one in the form's own
field `answer`.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from ethgraph.addresses import parse_address
from ethgraph.errors import EthgraphError
from ethgraph.home import Home
from ethgraph.labels import answers
from ethgraph.state import overrides
from ethgraph.state.overrides import Answer, Conflict, Decision, Override


@dataclass(frozen=True)
class Choices:
    """What a form is drawn from."""

    versions: dict[str, int]
    standing: dict[str, Override]
    usages: list[str]


@dataclass(frozen=True)
class Outcome:
    saved: list[str]
    refused: list[Override]
    """The last override of each address on which somebody else has since decided."""


def choices(home: Home) -> Choices:
    """Versions are read first, so that none is newer than the override that is shown with it."""
    return Choices(overrides.versions(home), overrides.current(home), sorted(answers.usages(home)))


def save(home: Home, fields: Iterable[tuple[str, str]], who: str) -> Outcome:
    """Keeps every decision but those that would replace a newer one."""
    decisions = _decisions(home, {name: value for name, value in fields if value})
    refused: list[Override] = []
    while True:
        try:
            overrides.decide(home, decisions.values(), who)
            return Outcome(list(decisions), refused)
        except Conflict as conflict:
            for address in conflict.addresses:
                del decisions[address]
                history = overrides.history(home, address)
                if not history:  # as after a restore from a backup
                    raise
                refused.append(history[-1])


def _decisions(home: Home, form: dict[str, str]) -> dict[str, Decision]:
    @cache
    def answer(text: str) -> Answer | None:
        if text == "remove":
            return None
        found = [
            answers.parse_answer(home, name, usage=level == "usage")
            for level, name in re.findall(r"(usage|category):(\S+)", text)
        ]
        if not found:
            raise EthgraphError("no usage or category was chosen; go back and choose one")
        return Answer(found[-1].category, found[0].usage)

    def seen(address: str) -> int:
        with suppress(KeyError, ValueError):
            return int(form[f"seen:{address}"])
        raise EthgraphError(f"the form does not say which override of {address} you saw; reload the page")

    decisions = {}
    for field, value in form.items():
        if field.startswith("answer:"):
            address = parse_address(field.removeprefix("answer:"))
            chosen = answer(form.get("answer", "") if value == "same" else value)
            decisions[address] = Decision(address, chosen, seen(address))
    return decisions
