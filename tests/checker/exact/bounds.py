"""What each kind of evidence proves. Where a plainer argument is at least as strong as the product's, it is used."""

from collections import deque
from dataclasses import replace
from functools import cache
from itertools import combinations, pairwise, product

from tests.checker.exact.problem import (
    RADIUS,
    Problem,
    angle,
    distance,
    mean,
    minus,
    mp,
    on_sphere,
    optimum,
    optimum_among,
    squared,
)


def holds(claim):
    """Whether the sites are allowed and have the claimed cost, and the evidence reaches the claimed bound."""
    problem = claim.problem
    same_cost = abs(cost_of(claim) - claim.cost) <= 1e-9 * claim.cost + 1e-140
    return _is_allowed(claim) and same_cost and claim.lower_bound <= bound(problem, claim.evidence)


def cost_of(claim):
    """The cost of the rows, and of the cheapest way to give each new site a place of its own that holds its load."""
    problem = claim.problem
    transport = problem.cost(claim.sites, claim.labels)
    if not isinstance(problem.opening_cost, list):
        return transport + problem.new_sites * (problem.opening_cost or 0)
    loads = [0] * problem.k
    for label, demand in zip(claim.labels, problem.limits.demand, strict=True) if problem.limits else ():
        loads[label] += demand
    new = list(zip(claim.sites, loads, strict=True))[len(problem.fixed) :]
    offered = list(enumerate(_offered(problem)))
    options = [
        [(j, cost) for j, (place, most, cost) in offered if place == site and load <= most * (1 + 1e-14)]
        for site, load in new
    ]
    ways = [dict(way) for way in product(*options)]
    return transport + min((sum(way.values()) for way in ways if len(way) == len(new)), default=mp.inf)


def _offered(problem):
    """Each place where a new site may stand, with its capacity and its opening cost. That of free sites is None."""
    places = problem.places or [None]
    most = problem.limits.most if problem.limits else mp.inf
    capacities = most[-len(places) :] if isinstance(most, list) else [most] * len(places)
    offered = zip(places, capacities, problem.opening_costs, strict=True)
    return [each for each in offered if problem.distance != "precomputed" or each[0] not in problem.fixed]


def _counts_within_limits(problem):
    """The counts of new sites that have room for the demand, and that it can fill to the least size."""
    if problem.limits is None or not problem.any_k:
        return problem.new_counts
    total = sum(problem.limits.demand)
    largest = sorted((most for _, most, _ in _offered(problem)), reverse=True)
    largest *= 1 if problem.places else len(problem.points)
    of_fixed = _capacities(problem)[0]
    unit = max(problem.limits.demand) if len(set(problem.limits.demand) - {0}) == 1 else None
    least = mp.ceil(problem.limits.least / unit) * unit if unit else problem.limits.least

    def held(capacities):
        return sum(mp.floor(most / unit) * unit if unit and most < mp.inf else most for most in capacities)

    counts = [c for c in problem.new_counts if held(of_fixed + largest[:c]) * (1 + 1e-14) >= total]
    return [c for c in counts if (len(of_fixed) + c) * least * (1 - 1e-14) <= total]


def _least_sum(values, counts):
    """Of so many of the values, for any of these counts."""
    return min(sum(sorted(values)[: max(count, 0)]) for count in counts)


def _by_counts(problem, evidence):
    """Count by count: each has the transport bound of the first part that is for no fewer sites."""
    assert not (problem.any_k and problem.places)
    limits = replace(problem.limits, least=0) if problem.limits and problem.any_k else problem.limits
    transport = replace(problem, opening_cost=None, any_k=False, limits=limits)
    proven = [
        (count, bound(replace(transport, k=len(problem.fixed) + count), part))
        for count, part in zip(evidence.arrays["counts"], evidence.parts, strict=True)
    ]
    assert problem.any_k or all(count == problem.new_sites for count, _ in proven)
    return min(
        next((value for count, value in proven if count >= c), 0) + c * min(problem.opening_costs)
        for c in _counts_within_limits(problem)
    )


def _is_allowed(claim):
    problem = claim.problem
    existing = len(problem.fixed)
    if len(claim.sites) != problem.k or claim.sites[:existing] != list(problem.fixed):
        return False
    places = problem.places
    if places and not all(site in places for site in claim.sites[existing:]):
        return False
    sizes, most = problem.budget
    if sum(sizes[row] for row, label in enumerate(claim.labels or ()) if label < 0) > most * (1 + 1e-14):
        return False
    return problem.limits is None or _keeps_limits(claim)


def _keeps_limits(claim):
    """Whether each site can be given a place of its own that holds its load."""
    problem, limits = claim.problem, claim.problem.limits
    loads = [0] * problem.k
    for label, demand in zip(claim.labels, limits.demand, strict=True):
        loads[label] += demand
    own = zip(problem.points, claim.labels, limits.demand, strict=True)
    if any(demand and problem.term(point, claim.sites[label]) == mp.inf for point, label, demand in own):
        return False
    existing = len(problem.fixed)
    places = problem.places or claim.sites[existing:]
    if problem.distance == "precomputed":
        options = [[int(column)] for [column] in claim.sites]
    else:
        options = [[j] for j in range(existing)]
        options += [[existing + j for j, place in enumerate(places) if place == s] for s in claim.sites[existing:]]
    most = limits.most if isinstance(limits.most, list) else [limits.most] * (existing + len(places))
    fitting = [[j for j in some if load <= most[j] * (1 + 2e-9)] for some, load in zip(options, loads, strict=True)]
    return min(loads) >= limits.least * (1 - 2e-9) and any(len(set(js)) == problem.k for js in product(*fitting))


def bound(problem, evidence):
    formula, objectives = KINDS[evidence.kind]
    assert problem.opening_cost is None or evidence.kind in _WITH_OPENING_COSTS
    assert not problem.outliers or evidence.kind in _WITH_OUTLIERS
    assert problem.objective in objectives
    return max(0, formula(problem, evidence))


def _zero(problem, evidence):
    return 0


def _fixed(problem, evidence):
    assert problem.new_sites == 0
    return problem.kept_total([problem.cap(point) for point in problem.points])


def _counted(problem, evidence):
    assert problem.limits is None
    [part] = evidence.parts
    return bound(problem.counted(), part)


def _copied(problem, evidence):
    [part] = evidence.parts
    copies = evidence.arrays["copies"]
    rows = [row for row, count in enumerate(copies) for _ in range(count)]
    weights = [mp.mpf(problem.weights[row]) / copies[row] for row in rows]
    return bound(replace(problem.subset(rows), sample_weight=weights), part)


def _unlimited(problem, evidence):
    [part] = evidence.parts
    return bound(replace(problem, limits=None), part)


def _anchored(problem, evidence):
    [part] = evidence.parts
    points = [*problem.points, *problem.fixed]
    weights = problem.weights + [evidence.arrays["weight"]] * len(problem.fixed)
    return bound(replace(problem.with_free_sites(), points=points, sample_weight=weights, fixed=()), part)


def _witnesses(problem, evidence):
    witnesses = problem.subset(evidence.arrays["rows"])
    assert all(witnesses.weights)
    return witnesses


def _apart(problem, evidence):
    points = _witnesses(problem.with_free_sites(), evidence).points
    assert len(points) == problem.new_sites + 1
    return min([problem.term(a, b) / 2 for a, b in combinations(points, 2)] + [problem.cap(a) for a in points])


def _averaged(problem, evidence):
    assert (problem.distance, problem.fixed) == ("euclidean", ())
    [part] = evidence.parts
    weights = evidence.arrays["weights"]
    assert min(weights) > 0
    means = replace(_witnesses(problem.with_free_sites(), evidence), objective="means", sample_weight=weights)
    return mp.sqrt(bound(means, part) / mp.fsum(weights))


def _uncovered(problem, evidence):
    witnesses = _witnesses(problem, evidence)
    radius = evidence.arrays["radius"]
    if problem.places:
        return radius if optimum_among(witnesses, problem.places) > radius else 0
    points = [point for point in witnesses.points if problem.cap(point) > radius]
    ball = radius
    if problem.distance == "haversine":
        points = [on_sphere(point) for point in points]
        ball = RADIUS * mp.sin(min(radius / RADIUS, mp.pi / 2))
    return radius if optimum(Problem(points, problem.new_sites, "center", False)) > ball else 0


def _balance(problem, evidence):
    assert (problem.k, problem.distance, problem.fixed) == (1, "euclidean", ())
    site = evidence.arrays["site"]
    rows = list(zip(problem.points, problem.weights, strict=True))
    pulls = [mp.matrix(minus(point, site)) * weight / distance(point, site) for point, weight in rows if point != site]
    at_site = sum(weight for point, weight in rows if point == site)
    slope = max(0, mp.norm(sum(pulls, mp.zeros(len(site), 1))) - at_site)
    cost = problem.cost([site])
    furthest = max(distance(point, site) for point in problem.points)
    return cost - slope * min(furthest, 2 * cost / sum(problem.weights))


def _freed(problem, evidence):
    assert problem.distance == "euclidean"
    [part] = evidence.parts
    return bound(replace(problem.with_free_sites(), on_rows=True), part) / mp.sqrt(2)


def _secants(problem, evidence):
    """Each level of knots is a sum of hinges in the squared distance. Together they lie above max(0, λ − r)."""
    assert problem.distance == "euclidean"
    arrays = evidence.arrays
    unit, heaviest = arrays["unit"], max(problem.weights)
    n = len(problem.points)
    rows = [i for i in range(n) if arrays["knots"][0][i] > 1e-9]
    knots = [[mp.mpf(knot) for knot in level] for level in [*arrays["knots"], [0] * n]]
    D = [[squared(a, b) / unit**2 for b in problem.points] for a in problem.points]
    above = [0] * n
    gain = 0
    for number, (a, below) in enumerate(pairwise(knots)):
        assert all(high >= low >= 0 for high, low in zip(a, below, strict=True))
        slopes = [1 / (high + low) for high, low in zip(a, below, strict=True)]
        V = [(slopes[i] - above[i]) * problem.weights[i] / heaviest if i in rows else 0 for i in range(n)]
        above = slopes
        H = [
            [max(a[i] ** 2 + a[j] ** 2 - D[i][j], -2 * (a[i] ** 2 + a[j] ** 2)) / 2 for j in range(n)] for i in range(n)
        ]
        if number:
            gains = sorted((sum(v * max(h, 0) for v, h in zip(V, row, strict=True)) for row in H), reverse=True)
        else:
            E = mp.matrix([[mp.sqrt(V[i] * V[j]) * H[i][j] for j in range(n)] for i in range(n)])
            for (i, j), steps in zip(combinations(range(n), 2), arrays["pairs"], strict=True):
                assert steps * arrays["pair_step"] >= 0
                E[i, j] = E[j, i] = E[i, j] + steps * arrays["pair_step"]
            gains = _eigenvalues(E)
        gain += sum(max(0, each) for each in gains[: problem.new_sites])
    multipliers = [min(knots[0][i] * unit, problem.cap(problem.points[i])) if i in rows else 0 for i in range(n)]
    return problem.kept_total(multipliers) - gain * unit * heaviest


def _blocks(problem, evidence):
    members = [[] for _ in evidence.parts]
    for row, block in enumerate(evidence.arrays["blocks"]):
        members[block].append(row)
    parts = zip(members, evidence.parts, strict=True)
    return sum(bound(problem.subset(rows).with_free_sites(), part) for rows, part in parts)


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


def _kept(problem, multipliers, near):
    """Σ wλ less the most that outliers save. A row with a site within a reach saves no more than that."""
    refunds = [min([own, *(reach for row, reach in near if row == i)]) for i, own in enumerate(multipliers)]
    return problem.kept_total(multipliers, refunds)


def _prices(problem, evidence):
    assert problem.places
    counted = problem.counted()
    table = [[problem.term(point, site) for point in counted.points] for site, _, _ in _offered(problem)]
    opening = {id(costs): cost for costs, (_, _, cost) in zip(table, _offered(problem), strict=True)}
    numbers = [*counted.weights, *opening.values(), *(cost for costs in table for cost in costs if cost < mp.inf)]
    rounded = mp.ceil if all(number == int(number) for number in numbers) else mp.mpf
    cutoff = evidence.arrays.get("cutoff", mp.inf)
    screens = deque(evidence.arrays.get("screens", ()))
    nodes = deque(zip(evidence.arrays["rows"], evidence.arrays["reaches"], strict=True))
    leaves = deque(evidence.parts)

    def priced(multipliers, allowed, near):
        """Σ wλ, and the reduced cost of each allowed site's costs."""

        def usable(costs):
            return [mp.inf if any(i == row and c > reach for row, reach in near) else c for i, c in enumerate(costs)]

        multipliers = list(map(min, multipliers, usable([counted.cap(point) for point in counted.points])))
        gains = [[min(0, c - level) for c, level in zip(usable(costs), multipliers, strict=True)] for costs in allowed]
        return _kept(counted, multipliers, near), [
            counted.total(gain) + opening[id(costs)] for gain, costs in zip(gains, allowed, strict=True)
        ]

    def least(allowed, near):
        row, reach = nodes.popleft()
        if row < 0:
            total, reduced = priced(leaves.popleft().arrays["prices"], allowed, near)
            return rounded(total + _least_sum(reduced, problem.new_counts))
        if screens:
            total, reduced = priced(screens.popleft(), allowed, near)
            others = total + _least_sum(reduced, [count - 1 for count in problem.new_counts])
            allowed = [costs for costs, own in zip(allowed, reduced, strict=True) if rounded(others + own) < cutoff]
        return min(least(allowed, [*near, (row, reach)]), least([c for c in allowed if c[row] > reach], near))

    return min(cutoff, least(table, []))


def _space(problem, evidence):
    """The points among which boxes lie, how much longer that makes things, the first boxes, and the bound in one."""
    assert problem.distance != "precomputed"
    if problem.distance == "haversine":
        points = [on_sphere(point) for point in problem.points]
        stretch = 1
        roots = [[(end, end) if j == side else (-1, 1) for j in range(3)] for side in range(3) for end in (-1, 1)]
        lowest = _lowest_on_globe
    else:
        axes = mp.matrix(evidence.arrays["axes"])
        stretch = max(mp.sqrt(max(_eigenvalues(axes.T * axes))), 1 if problem.fixed else 0)
        centre = mean(problem.points)
        points = (mp.matrix([minus(point, centre) for point in problem.points]) * axes).tolist()
        roots = [[(min(column), max(column)) for column in zip(*points, strict=True)]]
        lowest = _lowest_in_box
    return points, stretch, roots, lowest


def _boxes(problem, evidence):
    """Row by row, even where the rows are aggregated."""
    points, stretch, roots, lowest = _space(problem, evidence)
    projected = replace(problem, points=points)
    values = []
    for path, leaf in _reach_leaves(evidence):
        labels = evidence.arrays.get("cells", range(len(points)))
        multipliers = _row_multipliers(problem, points, labels, leaf.arrays["prices"])
        reduced = min(lowest(projected, multipliers, box, path) for box in _uncut(roots, leaf.arrays["splits"]))
        kept = _kept(problem, multipliers, [split for split, near in path if near])
        for count in problem.new_counts:
            transport = max(kept + count * reduced, 0) / stretch**problem.power
            values.append(transport + count * min(problem.opening_costs))
    return min(values)


def _capacities(problem):
    """Of the fixed sites, and of each place with it; the one place of free sites is None."""
    existing = len(problem.fixed)
    places = problem.places or [None]
    most = problem.limits.most
    if not isinstance(most, list):
        return [most] * existing, [(place, most) for place in places]
    if problem.distance == "precomputed":
        offered = [pair for pair in zip(places, most, strict=True) if pair[0] not in problem.fixed]
        return [most[int(column)] for [column] in problem.fixed], offered
    return most[:existing], list(zip(places, most[existing:], strict=False))


def _best_knapsack(problem, multipliers, site, most):
    """By trying every set of rows. `multipliers` are for the rows that weigh anything."""
    given = iter(multipliers)
    sets = [(0, 0)]
    for point, weight, demand in zip(problem.points, problem.weights, problem.limits.demand, strict=True):
        gain = weight * (next(given) - problem.term(point, site)) if weight else 0
        sets += [(total + gain, load + demand) for total, load in sets]
    return max((total for total, load in sets if problem.limits.least <= load <= most), default=-mp.inf)


def _without_new_sites(problem, multipliers):
    fixed = zip(problem.fixed, _capacities(problem)[0], strict=True)
    return problem.counted().total(multipliers) - sum(_best_knapsack(problem, multipliers, *site) for site in fixed)


def _quota_leaves(evidence):
    """Each leaf, the most that its new sites pay in all, and (row, reach, what a site within that reach pays), …"""
    nodes = zip(*(evidence.arrays[name] for name in ("rows", "reaches", "counts")), strict=True)
    for path, leaf in _leaves(nodes, evidence.parts):
        allowed = 0
        fines = []
        for ((row, reach, count), at_most), penalty in zip(path, leaf.arrays["penalties"], strict=True):
            assert penalty >= 0
            allowed += penalty * count if at_most else -penalty * (count + 1)
            fines.append((row, reach, penalty if at_most else -penalty))
        yield leaf.arrays, allowed, fines


def _knapsacks(problem, evidence):
    assert problem.places
    points = problem.counted().points
    values = []
    for arrays, allowed, fines in _quota_leaves(evidence):
        gains = [
            _best_knapsack(problem, arrays["prices"], site, most)
            - sum(fine for row, reach, fine in fines if problem.term(points[row], site) <= reach)
            - opening_cost
            for site, most, opening_cost in _offered(problem)
        ]
        best = -_least_sum([-gain for gain in gains], _counts_within_limits(problem))
        values.append(_without_new_sites(problem, arrays["prices"]) - best - allowed)
    return min(values)


def _knapsack_boxes(problem, evidence):
    """For unequal demands and no row of weight 0, where the offsets are for the demands as they are."""
    demand = problem.limits.demand
    assert all(problem.weights)
    assert len(set(demand) - {0}) > 1
    points, stretch, roots, lowest = _space(problem, evidence)
    projected = replace(problem, points=points)
    most = min(max(most for _, most in _capacities(problem)[1]), sum(demand))
    values = []
    for arrays, allowed, fines in _quota_leaves(evidence):
        multipliers = arrays["prices"]
        gains = []
        for box, offset in zip(_uncut(roots, arrays["splits"]), arrays["offsets"][len(problem.fixed) :], strict=True):
            shifted = [own - offset * d / w for own, d, w in zip(multipliers, demand, problem.weights, strict=True)]
            charge = max(offset * most, offset * problem.limits.least)
            paid = sum(_least_paid(projected, box, *fine) for fine in fines)
            gains.append(charge - lowest(projected, shifted, box, ()) - paid)
        values.append(_without_new_sites(problem, multipliers) - problem.new_sites * max(gains) - allowed)
    return min(values) / stretch**problem.power


def _partitions(problem, evidence):
    """By trying every labelling at every choice of sites."""
    limits = problem.limits
    n = len(problem.points)
    existing = [(site, most, 0) for site, most in zip(problem.fixed, _capacities(problem)[0], strict=True)]
    offered = _offered(problem)
    listed = zip(evidence.arrays.get("groups", ()), evidence.arrays.get("sites", ()), strict=True)
    free = [({i for i in range(n) if group >> i & 1}, site) for group, site in listed]
    free = [(rows, _by_convexity(problem.subset(sorted(rows)).counted(), site)) for rows, site in free]

    @cache
    def cost(rows, site, most):
        if not limits.least * (1 - 1e-14) <= sum(limits.demand[i] for i in rows) <= most * (1 + 1e-14):
            return mp.inf
        if site is None:
            return max([0, *(value for part, value in free if part <= set(rows))])
        terms = [(problem.term(problem.points[i], site), i) for i in rows if problem.weights[i] or limits.demand[i]]
        return sum(term if term == mp.inf else term * problem.weights[i] for term, i in terms)

    layouts = [
        [*existing, *new]
        for count in problem.new_counts
        for new in (combinations(offered, count) if problem.places else [offered * count])
    ]
    return min(
        sum(
            cost(tuple(i for i in range(n) if labels[i] == j), site and tuple(site), most) + opening_cost
            for j, (site, most, opening_cost) in enumerate(layout)
        )
        for layout in layouts
        for labels in product(range(len(layout)), repeat=n)
    )


def _by_convexity(problem, site):
    """The cost at a site, less its slope there times the furthest that the best site can be."""
    if not problem.points:
        return 0
    power = problem.power
    cost = problem.cost([site])
    reach = 2 * mp.root(cost / sum(problem.weights), power)
    on_globe = problem.distance == "haversine"
    centre = mp.matrix(on_sphere(site) if on_globe else site)
    pull = 0 * centre
    slope = 0
    for point, weight in zip(problem.points, problem.weights, strict=True):
        r = mp.root(problem.term(point, site), power)
        strength = weight * power * r ** (power - 1)
        away = mp.matrix(on_sphere(point) if on_globe else point) - centre
        if on_globe:
            away -= centre * mp.fdot(away, centre) / RADIUS**2
        if r == 0:
            slope -= strength
        elif on_globe and r + reach > RADIUS * mp.pi / 2:
            slope += strength
        else:
            pull += away * strength / mp.norm(away)
    return cost - max(0, slope + mp.norm(pull)) * reach


def _least_paid(problem, box, row, reach, fine):
    """By any site in a box of flat space, if those within reach of the row pay `fine`, which may be negative."""
    assert problem.distance == "euclidean"
    point = problem.points[row]
    closest = [min(max(x, low), high) for x, (low, high) in zip(point, box, strict=True)]
    return min(fine * (problem.term(point, site) <= reach) for site in (closest, *product(*box)))


def _row_multipliers(problem, points, labels, of_groups):
    """Each row's multiplier, from its aggregate's. Any will do that is not above the row's cap."""
    multipliers = [0] * len(points)
    for label, multiplier in enumerate(of_groups):
        rows = [row for row, own in enumerate(labels) if own == label]
        weights = [problem.weights[row] for row in rows]
        centre = mean([points[row] for row in rows], weights)
        caps = [problem.cap(problem.points[row]) for row in rows]
        extras = [squared(points[row], centre) if problem.power == 2 else 0 for row in rows]
        rooms = [max(cap - extra, 0) for cap, extra in zip(caps, extras, strict=True)]
        mean_room = mp.fdot(rooms, weights) / sum(weights)
        for row, cap, extra, room in zip(rows, caps, extras, rooms, strict=True):
            share = room / mean_room if problem.fixed and mean_room else 1
            multipliers[row] = min(cap, extra + multiplier * share)
    return multipliers


def _uncut(roots, splits):
    """A box is a (low, high) for each side."""
    waiting = deque(roots)
    for cut in splits:
        box = waiting.popleft()
        if not cut:
            yield box
            continue
        lengths = [(high - low) * (1 - mp.mpf(j) / 1009) for j, (low, high) in enumerate(box)]
        side = lengths.index(max(lengths))
        low, high = map(mp.mpf, box[side])
        for half in ((low, (low + high) / 2), ((low + high) / 2, high)):
            waiting.append([*box[:side], half, *box[side + 1 :]])
    assert not waiting


def _lowest_in_box(problem, multipliers, box, path):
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

    def cost(length):
        return length**problem.power

    def slope(length):
        return 2 * length if problem.power == 2 else 1

    return _lowest_of_tangents(problem, multipliers, unserved, centre, corners, cost, slope)


def _lowest_on_globe(problem, multipliers, box, path):
    """The sites that point at a square lie in the cone through its corners, between two planes."""

    def arc_and_slope(chord):
        half = min(mp.asin(min(chord / (2 * RADIUS), 1)), mp.radians(85))
        return 2 * RADIUS * half + (chord - 2 * RADIUS * mp.sin(half)) / mp.cos(half), 1 / mp.cos(half)

    def cost(chord):
        return arc_and_slope(chord)[0] ** problem.power

    def slope(chord):
        arc, growth = arc_and_slope(chord)
        return 2 * arc * growth if problem.power == 2 else growth

    def lifted(vector):
        return [x * RADIUS / mp.norm(vector) for x in vector]

    square = set(product(*box))
    centre = lifted(mean(list(square)))
    corners = [lifted(corner) for corner in square]
    spread = max(angle(centre, corner) for corner in corners)

    def cost_at(row, turn):
        """At a site that is further from the row than the centre by this angle."""
        return cost(2 * RADIUS * mp.sin(min(max(angle(problem.points[row], centre) + turn, 0), mp.pi) / 2))

    if any(cost_at(row, spread) <= reach for (row, reach), near in path if not near):
        return 0
    unserved = {row for (row, reach), near in path if near and cost_at(row, -spread) > reach}
    unserved |= {row for row, multiplier in enumerate(multipliers) if cost_at(row, -spread) >= multiplier}
    heights = (1, mp.cos(spread))
    hull = [[x * height / mp.cos(angle(centre, corner)) for x in corner] for corner in corners for height in heights]
    return _lowest_of_tangents(problem, multipliers, unserved, centre, hull, cost, slope)


def _lowest_of_tangents(problem, multipliers, unserved, centre, corners, cost, slope):
    """With each cost lowered to its tangent plane at the centre, a reduced cost is concave: it is least at a corner."""
    steps = [minus(corner, centre) for corner in corners]
    reduced = [0] * len(corners)
    for row, (point, weight) in enumerate(zip(problem.points, problem.weights, strict=True)):
        if row in unserved:
            continue
        length = distance(point, centre)
        central = cost(length) - multipliers[row]
        away = minus(centre, point)
        factor = slope(length) / length if length else 0  # the gradient is this times `away`
        for number, step in enumerate(steps):
            reduced[number] += weight * min(0, central + factor * mp.fdot(away, step))
    return min(reduced)


def _spectral(problem, evidence):
    assert (problem.distance, problem.fixed) == ("euclidean", ())
    if not evidence.parts:
        centre = mean(problem.points, problem.weights)
        centred = mp.diag(_roots(problem)) * mp.matrix([minus(point, centre) for point in problem.points])
        return sum(_eigenvalues(centred.T * centred)[problem.k - 1 :])
    return min(_spectral_leaf(problem, *case) for case in _leaves(evidence.arrays["splits"], evidence.parts))


def _trimmed_spectral(problem, evidence):
    assert (problem.distance, problem.fixed) == ("euclidean", ())
    multipliers = [0] * len(problem.points)
    gains = 0
    for number, part in enumerate(evidence.parts):
        rows = [row for row, block in enumerate(evidence.arrays["blocks"]) if block == number]
        block = problem.subset(rows)
        prices, unit, roots = part.arrays["prices"], part.arrays["unit"], _roots(block)
        assert min(prices) >= 0
        sums = mp.matrix([[price * other / root for other in roots] for price, root in zip(prices, roots, strict=True)])
        E = _dual_matrix(block, part.arrays, [], lambda i, j: 0) + (sums + sums.T) / 2
        gains += unit * sum(max(0, value) for value in _eigenvalues(E)[: problem.k])
        for row, price in zip(rows, prices, strict=True):
            multipliers[row] = price * unit / problem.weights[row]
    return problem.kept_total(multipliers) - gains


def _partial_cover(problem, evidence):
    """By trying every choice of places or boxes, whatever the part says."""
    radius = evidence.arrays["radius"]
    rows = range(len(problem.points))
    reach = radius if problem.places or "axes" in evidence.arrays else 2 * radius
    if "axes" in evidence.arrays:
        points, stretch, _, _ = _space(problem, evidence)
        whole = [(min(column), max(column)) for column in zip(*points, strict=True)]

        def gap(point, box):
            return distance(point, [min(max(x, low), high) for x, (low, high) in zip(point, box, strict=True)])

        boxes = _uncut([whole], evidence.arrays["splits"])
        reached = {frozenset(i for i in rows if gap(points[i], box) <= radius * stretch) for box in boxes}
    else:
        places = problem.places or problem.points
        reached = {frozenset(i for i in rows if problem.term(problem.points[i], s) <= reach) for s in places}
    sizes, most = problem.budget
    unserved = {i for i in rows if problem.weights[i] and problem.cap(problem.points[i]) > radius}
    choices = combinations(reached, min(problem.new_sites, len(reached)))
    return radius if all(sum(sizes[i] for i in unserved.difference(*sets)) > most for sets in choices) else 0


def kept_share(claim):
    """The share that a claim of agreement supports, where every row weighs more than 0."""
    within, _, evidence = claim.agreement
    problem, labels, penalty = claim.problem, claim.labels, evidence.arrays["penalty"]
    totals = [sum(w for w, label in zip(problem.weights, labels, strict=True) if label == j) for j in range(problem.k)]

    def discount(i, j):
        return 0 if labels[i] == labels[j] else penalty / totals[labels[i]] + penalty / totals[labels[j]]

    cases = _leaves(evidence.arrays["splits"], evidence.parts)
    least = min(_spectral_leaf(problem, *case, discount) for case in cases)
    differing = (problem.cost(claim.sites, labels) * (1 + within) - least) / penalty * max(totals)
    if differing >= min(totals):
        return 0
    return 1 - (mp.floor(differing) if set(problem.weights) == {1} else differing) / sum(totals)


def _roots(problem):
    return [mp.sqrt(weight) for weight in problem.weights]


def _spectral_leaf(problem, path, leaf, discount=lambda i, j: 0):
    """−uᵀEu for u along √w, less E's k − 1 largest eigenvalues across u, among the vectors along √w on each group."""
    n = len(problem.points)
    groups = [{i} for i in range(n)]
    for pair, together in path:
        if together:
            joined = set().union(*(group for group in groups if group & set(pair)))
            groups = [joined, *(group for group in groups if not group & joined)]
    if len(groups) < problem.k:
        return mp.inf
    E = _dual_matrix(problem, leaf.arrays, [tuple(pair) for pair, together in path if not together], discount)
    roots = _roots(problem)
    largest = 0
    if problem.k > 1:
        spanning = mp.diag(roots) * mp.matrix([[1, *(int(i in group) for group in groups[1:])] for i in range(n)])
        basis = mp.qr(spanning, mode="skinny")[0][:, 1:]
        largest = sum(_eigenvalues(basis.T * E * basis)[: problem.k - 1])
    along = mp.fdot(roots, E * mp.matrix(roots)) / sum(problem.weights)
    return (-along - largest) * leaf.arrays["unit"]


def _dual_matrix(problem, arrays, apart, discount):
    """E = N − Σ y A − ½D, in units."""
    points = problem.points
    roots = _roots(problem)
    E = mp.zeros(len(points))
    for (i, j), steps in zip(combinations(range(len(points)), 2), arrays["pairs"], strict=True):
        multiplier = steps * arrays["pair_step"]
        cap = 2 * min(max(roots[i] / roots[j], roots[j] / roots[i]), 1e8)
        cost = roots[i] * roots[j] * (squared(points[i], points[j]) - discount(i, j)) / 2 / arrays["unit"]
        if "offsets" in arrays:
            offsets, groups = arrays["offsets"], arrays["groups"]
            offset = (offsets[i][groups[j]] + offsets[j][groups[i]]) * arrays["pair_step"] / 2
            multiplier = max(0, max(0, min(cost, cap) - offset) + multiplier)
        assert multiplier >= 0 or (i, j) in apart
        E[i, j] = E[j, i] = multiplier - min(cost, cap)
    for (i, j, h), steps in zip(arrays["triangles"], arrays["weights"], strict=True):
        multiplier = steps * arrays["weight_step"]
        assert multiplier >= 0
        entries = [(i, j, -1), (i, h, -1), (i, i, 1), (j, h, 1)]
        scale = min(roots[a] * roots[b] for a, b, _ in entries)
        for a, b, sign in entries:
            E[a, b] += sign * multiplier * scale / (roots[a] * roots[b])
    return (E + E.T) / 2


def _eigenvalues(symmetric):
    return sorted(mp.eigsy(symmetric, eigvals_only=True), reverse=True)


def _coverage(problem, evidence):
    """The least over the leaves and over every plan in each, of the multipliers of the rows that the plan misses."""
    rows = range(len(problem.points))
    reached = [{i for i in rows if not problem.term(problem.points[i], place)} for place in problem.places]
    today = {i for i in rows if not problem.cap(problem.points[i])}
    nodes = deque(zip(evidence.arrays["rows"], evidence.arrays["places"], strict=True))
    leaves = deque(evidence.parts)

    def least(plans, must_cover):
        row, place = nodes.popleft()
        if row < 0 and place < 0:
            prices = leaves.popleft().arrays["prices"]
            assert min(prices) >= 0
            prices = [prices[i] if i in must_cover else min(prices[i], problem.weights[i]) for i in rows]
            return min((sum(prices[i] for i in rows if i not in covered) for _, covered in plans), default=mp.inf)
        sides = {True: [], False: []}
        for chosen, covered in plans:
            sides[place in chosen if row < 0 else row in covered].append((chosen, covered))
        return min(least(sides[True], must_cover | {row}), least(sides[False], must_cover))

    choices = combinations(range(len(reached)), min(problem.new_sites, len(reached)))
    value = least([(chosen, today.union(*(reached[j] for j in chosen))) for chosen in choices], set())
    assert not nodes
    assert not leaves
    return value


_WITH_OUTLIERS = {
    "zero",
    "prices",
    "boxes",
    "freed",
    "secants",
    "fixed",
    "counted",
    "counts",
    "trimmed spectral",
    "partial cover",
}
_WITH_OPENING_COSTS = {"zero", "prices", "boxes", "counted", "knapsacks", "partitions", "unlimited", "counts"}
KINDS = {
    "counts": (_by_counts, {"means", "median"}),
    "zero": (_zero, {"means", "median", "center", "coverage"}),
    "spectral": (_spectral, {"means"}),
    "trimmed spectral": (_trimmed_spectral, {"means"}),
    "partial cover": (_partial_cover, {"center"}),
    "prices": (_prices, {"means", "median"}),
    "boxes": (_boxes, {"means", "median"}),
    "freed": (_freed, {"median"}),
    "secants": (_secants, {"median"}),
    "balance": (_balance, {"median"}),
    "blocks": (_blocks, {"means", "median"}),
    "apart": (_apart, {"center"}),
    "averaged": (_averaged, {"center"}),
    "uncovered": (_uncovered, {"center"}),
    "coverage": (_coverage, {"coverage"}),
    "fixed": (_fixed, {"means", "median", "center"}),
    "counted": (_counted, {"means", "median", "center"}),
    "anchored": (_anchored, {"means", "median"}),
    "copied": (_copied, {"means", "median"}),
    "knapsacks": (_knapsacks, {"means", "median"}),
    "knapsack boxes": (_knapsack_boxes, {"means", "median"}),
    "partitions": (_partitions, {"means", "median"}),
    "unlimited": (_unlimited, {"means", "median"}),
}
