"""From takes to features to a model."""

from behavior_pomdp.training.learning import Options, finish, fit, prepare, read_footage, train

__all__ = ["Options", "finish", "fit", "prepare", "read_footage", "train"]
