"""The reading of a form that has the fewest errors."""

from asreval.align.lattice import Node, Readings


def closest_reading(
    readings: Readings, target: list[str], before: list[int], after: list[int], below: int
) -> tuple[int, list[str]] | None:
    """The errors and the tokens of the best reading against a part of `target`, if it has fewer than `below`.

    `before[i]` and `after[i]` are the errors that follow from starting and from ending at token i.
    """
    size = len(target)
    # Paths are taken in order of their errors. Each is a node, the next token of the target, and what was read.
    paths: list[list[tuple[Node, int, tuple[str, ...]]]] = [[] for _ in range(below + 1)]
    for index, errors in enumerate(before):
        if errors < below and (not index or errors <= before[index - 1]):
            paths[errors].append((readings.start, index, ()))
    least_after = [min(after[index:]) for index in range(size + 1)]
    seen, best = set(), None
    for errors in range(below):
        worse = paths[errors + 1]
        for node, index, read in paths[errors]:
            if errors + least_after[index] >= below or (state := (id(node), index)) in seen:
                continue
            seen.add(state)
            expected = target[index] if index < size else None
            may_err = errors + 1 + least_after[index] < below
            for token, following in node:
                if not token:
                    if errors + after[index] < below:
                        below = errors + after[index]
                        best = below, list(read)
                elif token == expected:
                    paths[errors].append((following, index + 1, (*read, token)))
                    if may_err:
                        worse.append((following, index, (*read, token)))
                elif may_err:
                    worse.append((following, index, longer := (*read, token)))
                    if expected:
                        worse.append((following, index + 1, longer))
            if expected and may_err:
                worse.append((node, index + 1, read))
    return best
