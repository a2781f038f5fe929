"""What each kind of evidence proves. Where a plainer argument is at least as strong as the product's, it is used."""

from collections import deque
from dataclasses import replace
from itertools import combinations, product

from tests.checker.exact.problem import distance, mean, minus, mp, optimum, optimum_among, squared


def holds(claim):
    """Whether the sites are allowed and have the claimed cost, and the evidence reaches the claimed bound."""
    problem = claim.problem
    allowed = len(claim.sites) == problem.k and (not problem.on_rows or all(s in problem.points for s in claim.sites))
    same_cost = abs(problem.cost(claim.sites) - claim.cost) <= 1e-9 * claim.cost + 1e-140
    return allowed and same_cost and claim.lower_bound <= bound(problem, claim.evidence)


def bound(problem, evidence):
    formula, objectives = KINDS[evidence.kind]
    assert problem.objective in objectives
    return max(0, formula(problem, evidence))


def _zero(problem, evidence):
    return 0


def _apart(problem, evidence):
    points = [problem.points[row] for row in evidence.arrays["rows"]]
    assert len(points) == problem.k + 1
    return min(distance(a, b) for a, b in combinations(points, 2)) / 2


def _uncovered(problem, evidence):
    witnesses = replace(problem, points=[problem.points[row] for row in evidence.arrays["rows"]])
    least = optimum_among(witnesses, problem.points) if problem.on_rows else optimum(witnesses)
    radius = evidence.arrays["radius"]
    return radius if least > radius else 0


def _balance(problem, evidence):
    assert problem.k == 1
    site = evidence.arrays["site"]
    n = len(problem.points)
    others = [point for point in problem.points if point != site]
    pulls = [mp.matrix(minus(point, site)) / distance(point, site) for point in others]
    slope = max(0, mp.norm(sum(pulls, mp.zeros(len(site), 1))) - (n - len(others)))
    cost = problem.cost([site])
    furthest = max(distance(point, site) for point in problem.points)
    return cost - slope * min(furthest, 2 * cost / n)


def _freed(problem, evidence):
    [part] = evidence.parts
    return bound(replace(problem, on_rows=True), part) / mp.sqrt(2)


def _blocks(problem, evidence):
    members = [[] for _ in evidence.parts]
    for point, block in zip(problem.points, evidence.arrays["blocks"], strict=True):
        members[block].append(point)
    parts = zip(members, evidence.parts, strict=True)
    return sum(bound(replace(problem, points=points, on_rows=False), part) for points, part in parts)


def _leaves(nodes, parts):
    """Each leaf of a tree listed depth first, with its path: (split, whether it takes the split's first side), …"""
    nodes = deque(nodes)

    def paths(path):
        node = nodes.popleft()
        if node[0] < 0:
            return [path]
        return paths([*path, (node, True)]) + paths([*path, (node, False)])

    found = paths([])
    assert not nodes
    return zip(found, parts, strict=True)


def _reach_leaves(evidence):
    return _leaves(zip(evidence.arrays["rows"], evidence.arrays["reaches"], strict=True), evidence.parts)


def _prices(problem, evidence):
    assert problem.on_rows
    table = [[problem.term(point, site) for point in problem.points] for site in problem.points]
    values = []
    for path, leaf in _reach_leaves(evidence):
        multipliers = leaf.arrays["prices"]
        reduced = []
        for costs in table:
            if any(costs[row] <= reach for (row, reach), near in path if not near):
                continue
            unserved = {row for (row, reach), near in path if near and costs[row] > reach}
            reduced.append(sum(min(0, costs[i] - multipliers[i]) for i in range(len(costs)) if i not in unserved))
        values.append(sum(multipliers) + sum(sorted(reduced)[: problem.k]))
    return min(values)


def _boxes(problem, evidence):
    """Row by row, even where the rows are aggregated: each takes its multiplier from its aggregate."""
    axes = mp.matrix(evidence.arrays["axes"])
    stretch = mp.sqrt(max(_eigenvalues(axes.T * axes)))
    centre = mean(problem.points)
    points = (mp.matrix([minus(point, centre) for point in problem.points]) * axes).tolist()
    projected = replace(problem, points=points)
    labels = evidence.arrays.get("cells", range(len(points)))
    members = {label: [] for label in labels}
    for point, label in zip(points, labels, strict=True):
        members[label].append(point)
    extras = [
        squared(point, mean(members[label])) if problem.power == 2 else 0
        for point, label in zip(points, labels, strict=True)
    ]
    around = [(min(column), max(column)) for column in zip(*points, strict=True)]
    values = []
    for path, leaf in _reach_leaves(evidence):
        multipliers = [leaf.arrays["prices"][label] + extra for label, extra in zip(labels, extras, strict=True)]
        boxes = _uncut(around, leaf.arrays["splits"])
        reduced = min(_lowest_in_box(projected, multipliers, box, path) for box in boxes)
        values.append(sum(multipliers) + problem.k * reduced)
    return min(values) / stretch**problem.power


def _uncut(around, splits):
    """A box is a (low, high) for each side."""
    waiting = deque([around])
    for cut in splits:
        box = waiting.popleft()
        if not cut:
            yield box
            continue
        lengths = [(high - low) * (1 - mp.mpf(j) / 1009) for j, (low, high) in enumerate(box)]
        side = lengths.index(max(lengths))
        low, high = box[side]
        for half in ((low, (low + high) / 2), ((low + high) / 2, high)):
            waiting.append([*box[:side], half, *box[side + 1 :]])
    assert not waiting


def _lowest_in_box(problem, multipliers, box, path):
    """With each cost lowered to its tangent plane at the centre, a reduced cost is concave: it is least at a corner."""
    corners = list(product(*box))
    centre = mean(corners)
    unserved = set()
    for (row, reach), near in path:
        point = problem.points[row]
        closest = [min(max(x, low), high) for x, (low, high) in zip(point, box, strict=True)]
        if near and problem.term(point, closest) > reach:
            unserved.add(row)
        if not near and all(problem.term(point, corner) <= reach for corner in corners):
            return 0
    steps = [minus(corner, centre) for corner in corners]
    reduced = [0] * len(corners)
    for row, point in enumerate(problem.points):
        if row in unserved:
            continue
        cost = problem.term(point, centre)
        away = minus(centre, point)
        factor = 2 if problem.power == 2 else 1 / cost if cost else 0  # the gradient is this times `away`
        for number, step in enumerate(steps):
            reduced[number] += min(0, cost + factor * mp.fdot(away, step) - multipliers[row])
    return min(reduced)


def _spectral(problem, evidence):
    if not evidence.parts:
        centre = mean(problem.points)
        centred = mp.matrix([minus(point, centre) for point in problem.points])
        return sum(_eigenvalues(centred.T * centred)[problem.k - 1 :])
    return min(_spectral_leaf(problem, *case) for case in _leaves(evidence.arrays["splits"], evidence.parts))


def _spectral_leaf(problem, path, leaf):
    """−1ᵀE1/n less the k − 1 largest eigenvalues of E, among the vectors that sum to 0 and are level on each group."""
    n = len(problem.points)
    groups = [{i} for i in range(n)]
    for pair, together in path:
        if together:
            joined = set().union(*(group for group in groups if group & set(pair)))
            groups = [joined, *(group for group in groups if not group & joined)]
    if len(groups) < problem.k:
        return mp.inf
    E = _dual_matrix(problem, leaf.arrays, apart=[tuple(pair) for pair, together in path if not together])
    largest = 0
    if problem.k > 1:
        spanning = mp.matrix([[1, *(int(i in group) for group in groups[1:])] for i in range(n)])
        basis = mp.qr(spanning, mode="skinny")[0][:, 1:]
        largest = sum(_eigenvalues(basis.T * E * basis)[: problem.k - 1])
    return (-sum(E) / n - largest) * leaf.arrays["unit"]


def _dual_matrix(problem, arrays, apart):
    """E = N − Σ y A − ½D, in units."""
    points = problem.points
    E = mp.zeros(len(points))
    for (i, j), steps in zip(combinations(range(len(points)), 2), arrays["pairs"], strict=True):
        multiplier = steps * arrays["pair_step"]
        assert multiplier >= 0 or (i, j) in apart
        E[i, j] = E[j, i] = multiplier - min(squared(points[i], points[j]) / 2 / arrays["unit"], 2)
    for (i, j, h), steps in zip(arrays["triangles"], arrays["weights"], strict=True):
        multiplier = steps * arrays["weight_step"]
        assert multiplier >= 0
        E[i, j] -= multiplier
        E[i, h] -= multiplier
        E[i, i] += multiplier
        E[j, h] += multiplier
    return (E + E.T) / 2


def _eigenvalues(symmetric):
    return sorted(mp.eigsy(symmetric, eigvals_only=True), reverse=True)


KINDS = {
    "zero": (_zero, {"means", "median", "center"}),
    "spectral": (_spectral, {"means"}),
    "prices": (_prices, {"means", "median"}),
    "boxes": (_boxes, {"means", "median"}),
    "freed": (_freed, {"median"}),
    "balance": (_balance, {"median"}),
    "blocks": (_blocks, {"means", "median"}),
    "apart": (_apart, {"center"}),
    "uncovered": (_uncovered, {"center"}),
}
