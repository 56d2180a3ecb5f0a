from typing import NamedTuple


class Kind(NamedTuple):
    """Functions are named by dotted path, so that only the process that runs a job imports its libraries."""

    title: str
    handler: str
    turn: str = ""  # an owner's jobs with the same turn run one at a time, oldest first
    on_dismiss: str = ""  # called with a stopped job that its owner gives up on, to remove what it left


KINDS = {
    "estimate": Kind("Placing your photos", "locator.services.estimating.run", turn="estimate"),
}
