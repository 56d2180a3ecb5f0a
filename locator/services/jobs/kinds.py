from typing import NamedTuple


class Kind(NamedTuple):
    """Functions are named by dotted path, so that only the process that runs a job imports its libraries."""

    title: str
    handler: str
    turn: str = ""  # an owner's jobs with the same turn run one at a time, oldest first
    on_dismiss: str = ""  # called with a stopped job that its owner gives up on, to remove what it left


KINDS = {
    "train": Kind("Training the model", "locator.services.training.run"),
    "read-test-set": Kind("Reading the test set", "locator.services.evaluating.datasets.run"),
    "evaluate": Kind("Evaluating", "locator.services.evaluating.running.run"),
    "import": Kind(
        "Importing",
        "locator.services.importing.running.run_import",
        turn="library",
        on_dismiss="locator.services.importing.removing.give_up_import",
    ),
    "remove": Kind(
        "Deleting",
        "locator.services.importing.removing.run_removal",
        turn="library",
        on_dismiss="locator.services.importing.removing.insist_on_removal",
    ),
    "estimate": Kind("Placing your photos", "locator.services.estimating.run"),
}
