import json
import math

import pytest

from locator.errors import InputError
from locator.evaluation.runs import SLIDES, Run, describe, parse_run, parse_sweep, plan


def test_runs_survive_strict_json_and_their_own_description():
    for run in [*SLIDES, *parse_sweep("spread=0.1,off")]:
        assert Run.from_json(json.loads(json.dumps(run.to_json(), allow_nan=False))) == run
        assert parse_run(describe(run.settings)).settings == run.settings


def test_a_run_takes_the_papers_names_for_settings():
    run = parse_run("a week: method=paper D = 7 λ=0.5")
    assert (run.name, run.settings.days, run.settings.mix) == ("a week", 7, 0.5)


def test_a_sweep_is_sorted_and_has_each_value_once():
    assert [run.settings.spread for run in parse_sweep("spread=off, 1, 0.1, 1.0")] == [0.1, 1, math.inf]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: parse_run("wide: days=20"), "add method=paper"),
        (lambda: parse_run("wide"), "not a run"),
        (lambda: parse_run("x: colour=red"), "unknown setting"),
        (lambda: parse_sweep("mu=1,2"), "a sweep is over"),
        (lambda: parse_sweep("mix=0.5"), "at least two"),
        (lambda: parse_sweep("mix=0,2"), "between 0 and 1"),
        (lambda: plan([*SLIDES, parse_run("fusion: posts=off")]), "2 runs are named"),
        (lambda: plan([]), "from 1 to"),
    ],
)
def test_bad_configurations_say_what_is_wrong(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()
