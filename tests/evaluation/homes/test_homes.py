"""The score of each fixture home stays within its thresholds."""

from collections import Counter

import pytest

from tests.evaluation.homes.instance import start_home_assistant
from tests.evaluation.homes.loader import DATA_DIRECTORY, load_home
from tests.evaluation.homes.report import format_result, format_summary
from tests.evaluation.homes.runner import run_cases
from tests.evaluation.homes.scoring import Verdict

MIN_RIGHT_IN_ONE_ROUND = {
    "apartment-us": 138,
    "flat-de": 135,
    "flat-zh": 226,
    "flat2-zh": 100,
    "home-zh": 141,
    "house-de": 130,
    "house-us": 135,
    "ranch-us": 98,
    "villa-zh": 139,
}
"""In numbers of cases. Raise a threshold whenever its score improves."""


def test_every_home_has_thresholds():
    assert {path.parent.name for path in DATA_DIRECTORY.glob("*/home.yaml")} == MIN_RIGHT_IN_ONE_ROUND.keys()


@pytest.mark.parametrize("home_name", MIN_RIGHT_IN_ONE_ROUND)
async def test_home_score_is_within_thresholds(anyio_backend, tmp_path, home_name):
    home = load_home(DATA_DIRECTORY / home_name)
    async with start_home_assistant(home, tmp_path / "home") as ha:
        results = await run_cases(ha, home.cases, tmp_path / "programs")
    for result in results:
        if not result.is_right_in_one_round:
            print(format_result(result))

    summary = format_summary(home_name, results)
    verdict_counts = Counter(result.verdict for result in results)
    right_count = sum(result.is_right_in_one_round for result in results)
    assert right_count >= MIN_RIGHT_IN_ONE_ROUND[home_name], summary
    assert verdict_counts[Verdict.WRONG] == verdict_counts[Verdict.FALSE_SUCCESS] == 0, summary
