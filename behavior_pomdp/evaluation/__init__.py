"""How well a model does on takes that it did not learn from."""

from behavior_pomdp.evaluation.cross_validation import cross_validate
from behavior_pomdp.evaluation.judging import score
from behavior_pomdp.evaluation.results import Evaluation, Verdict

__all__ = ["Evaluation", "Verdict", "cross_validate", "score"]
