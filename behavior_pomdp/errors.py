"""The one family of errors that users see. A message gives the cause and the next step."""


class BehaviorError(Exception):
    """A fault that the user can put right. Commands print it as one line, with no traceback."""


class InputError(BehaviorError):
    """A file, picture or setting is missing, damaged, ambiguous or past a stated limit."""


class OutputError(BehaviorError):
    """A result could not be written. Whatever stood at that path is unchanged."""


class TrainingError(BehaviorError):
    """The recordings cannot support a model. The message says what to record."""


class SetupError(BehaviorError):
    """Something that must be installed or running is not. The message says how to get it."""
