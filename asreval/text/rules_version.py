"""The version of the scoring rules. A test on golden outputs fails when a score changes and this does not."""

RULES_VERSION = 2
