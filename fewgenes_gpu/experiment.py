"""Everything that a sweep, its validation and its permutations have in common."""

from dataclasses import dataclass

from .engine.dispatcher import Dispatcher
from .engine.evaluation import Outcome, Plan
from .engine.splits import Splits
from .selection import Selection, select
from .settings import Settings
from .study import Study

HOLDOUTS, FOLDS, PERMUTATIONS = range(3)  # purposes of the random streams


@dataclass(frozen=True)
class Experiment:
    study: Study
    settings: Settings
    plan: Plan
    splits: Splits
    dispatcher: Dispatcher
    notes: tuple[str, ...] = ()  # on the methods that were left out

    def select(self, outcome: Outcome, splits: Splits) -> Selection:
        """The rule always tests as if it had the sweep's count of holdouts: fewer would favour smaller panels."""
        return select(outcome, self.plan, splits.test_ratio, self.settings.rule, self.settings.points, len(self.splits))
