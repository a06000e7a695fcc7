from collections.abc import Mapping

from scipy.stats import chi2


def assert_alike(ours: Mapping[object, int], theirs: Mapping[object, int]) -> None:
    """Two samples of the same size pass if they may well be from one distribution."""
    assert sum(ours.values()) == sum(theirs.values())
    pairs = [(ours.get(key, 0), theirs.get(key, 0)) for key in {*ours, *theirs}]
    rare = [pair for pair in pairs if sum(pair) < 10]
    pairs = [pair for pair in pairs if sum(pair) >= 10]
    pairs.append((sum(a for a, _ in rare), sum(b for _, b in rare)))
    statistic = sum((a - b) ** 2 / (a + b) for a, b in pairs if a + b > 0)
    assert chi2.sf(statistic, max(len(pairs) - 1, 1)) > 1e-6, (ours, theirs)
