"""What a site's database already holds, as the planner needs to know it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tabletrail.schema.plan.model import Plan, Relation
from tabletrail.schema.plan.sources import ColumnSource

SAMPLE_ROWS = 1000

ValueReader = Callable[[Relation], dict[ColumnSource, Sequence[object]]]
"""Gives the values of a published relation's first `SAMPLE_ROWS` rows."""


@dataclass
class Existing:
    plan: Plan = field(default_factory=lambda: Plan([]))
    names: set[str] = field(default_factory=set)
    """Of the user's own tables and views in the site's schema."""
    pinned: dict[tuple[str, str], str] = field(default_factory=dict)
    """The relation and column names whose type something of the user's depends on, and that thing."""
    values: ValueReader = lambda _: {}
