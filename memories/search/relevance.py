"""Relevance from 0 to 1, on one scale for all queries, so that a threshold can say that nothing fits."""

from collections.abc import Sequence

import numpy as np

from memories.search.bm25 import MatchLevel, WordMatches

MATCH = 0.4
# For callers that offer memories unasked, such as hooks.
STRONG = 0.55

_MEANING, _WORDS = 0.7, 0.35
_STEEPNESS = 1.9  # each further matching word adds less
# The best of many memories resembles any query somewhat. Among few, less resemblance is telling.
_FEW, _MANY, _LENIENCE = 5, 800, 0.07
_RUNNER_UP = 0.3
_LEAD, _LEAD_MARGIN = 0.25, 0.15


def relevances(
    words: WordMatches, numbers: Sequence[int], closeness: Sequence[float | None], corpus_size: int
) -> list[float]:
    """The relevance of these entries. One with no closeness has no vector yet, and is scored on words."""
    slots = np.minimum(np.array(numbers, np.intp), len(words.strength) - 1)
    level, meaning = words.level[slots], np.array(closeness, np.float64)
    on_words = 1 - np.exp(-_STEEPNESS * words.strength[slots].astype(np.float64))
    shortfall = np.maximum(1 - _MEANING * meaning - _WORDS * on_words, 0)
    leniency = (_MANY / min(max(corpus_size, _FEW), _MANY)) ** _LENIENCE
    value = np.where(np.isnan(meaning), on_words, 1 - shortfall**leniency)
    value = np.where(level == MatchLevel.ENOUGH, np.maximum(value, MATCH + value / 10), value)
    return list(np.where(level == MatchLevel.EXACT, MATCH + (1 - MATCH) * value, value).tolist())


def default_threshold(best: float) -> float:
    """The best memory must reach MATCH. Beside one that barely does, a runner-up need not."""
    return min(max(0.6 * best, _RUNNER_UP), MATCH) if best >= MATCH else MATCH


def lead_threshold(threshold: float) -> float:
    """What a memory needs to count as a near miss. Never more than `threshold`."""
    return min(max(threshold - _LEAD_MARGIN, _LEAD), threshold)
