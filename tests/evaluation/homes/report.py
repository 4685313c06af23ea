"""Format case results as text."""

import json
from collections import Counter

from tests.evaluation.homes.scoring import Verdict


def format_result(result, *, verbose=False):
    """Return one line. If `verbose` is set or one round was not enough, add the calls and the last reply."""
    case = result.case
    verdict = result.verdict.value
    if result.round_count > 1:
        verdict += f" (round {result.round_count})"
    lines = [f"{case.id:>4} {verdict:<28} {case.category:<12} [{case.speaker_area or '-'}] {case.utterance}"]
    if verbose or not result.is_right_in_one_round:
        calls = case.calls + case.retry_calls[: result.round_count - 1]
        details = [
            f"calls: {json.dumps(calls, ensure_ascii=False)}",
            f"reply: {result.reply}",
            *result.problems,
        ]
        lines += [f"       {detail}" for detail in details]
    return "\n".join(lines)


def format_summary(home_name, results):
    """Return the one-round score, in total and by category, and the count of each verdict."""
    right_counts = Counter(result.case.category for result in results if result.is_right_in_one_round)
    case_counts = Counter(result.case.category for result in results)
    verdict_counts = Counter(result.verdict for result in results)
    right_count = right_counts.total()
    percentage = 100 * right_count / len(results)
    categories = [f"{name} {right_counts[name]}/{count}" for name, count in case_counts.items()]
    return "\n".join(
        [
            f"{home_name}: {right_count} of {len(results)} right in one round ({percentage:.1f}%)",
            "By category: " + ", ".join(categories),
            "After all rounds: " + ", ".join(f"{verdict} {verdict_counts[verdict]}" for verdict in Verdict),
        ]
    )
