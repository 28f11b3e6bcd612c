"""The estimators' names, kept apart so that the command line and the config load quickly."""

METHODS = ("mle", "em", "moments", "synchronization")
