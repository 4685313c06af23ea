"""Suggest valid choices for a misspelled value."""

from collections.abc import Iterable


def find_close_matches(wanted: str, choices: Iterable[str], limit: int = 3) -> list[str]:
    """The choices that `wanted` may be a slip for, best first."""
    from rapidfuzz import fuzz, process

    found = process.extract(
        wanted[:200].lower(),
        list(choices),
        scorer=fuzz.WRatio,
        processor=str.lower,
        limit=50,
        score_cutoff=60,
    )
    found.sort(key=lambda hit: -hit[1] - fuzz.ratio(wanted.lower(), hit[0].lower()))
    return [choice for choice, _, _ in found[:limit]]


def format_suggestion(wanted: str, choices: Iterable[str], limit: int = 1) -> str:
    """A sentence to append to an error, or nothing when no choice is near."""
    found = find_close_matches(wanted, choices, limit)
    return f" Did you mean {' or '.join(found)}?" if found else ""
