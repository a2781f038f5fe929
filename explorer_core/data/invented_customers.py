"""Two invented samples about a shop: a table of its customers, and a log of their purchases."""

from typing import Any

import numpy as np


def customers() -> dict[str, Any]:
    """Return 600 customers, drawn from four groups that differ in age, income, visits and basket."""
    rng = np.random.default_rng(0)
    groups = rng.choice(4, 600, p=[0.3, 0.3, 0.25, 0.15])
    medians = np.array([[25, 26_000, 30, 18], [40, 58_000, 44, 62], [67, 34_000, 14, 30], [48, 105_000, 10, 120]])
    age, income, visits, basket = (medians[groups] * rng.lognormal(0, [0.11, 0.17, 0.22, 0.18], (600, 4))).T
    is_online = rng.random(600) < np.array([0.85, 0.4, 0.1, 0.6])[groups]
    return {
        "customer": np.array([f"C{number:04}" for number in range(1, 601)]),
        "age": age.round(),
        "income": income.round(-2),
        "visits a year": visits.round(),
        "average basket": basket.round(2),
        "channel": np.where(is_online, "Online", "Store"),
        "newsletter": np.where(rng.random(600) < np.array([0.2, 0.7, 0.5, 0.25])[groups], "Yes", "No"),
    }


def purchases() -> dict[str, Any]:
    """Return two years of orders by 500 customers, with several lines to an order and a few refunds."""
    rng = np.random.default_rng(0)
    # For each group: its customers, their orders, a line's price, and the first and last day on which they buy.
    groups = [(100, 16, 40, 0, 730), (90, 9, 55, 0, 330), (130, 1.8, 22, 660, 730), (180, 1.2, 16, 0, 480)]
    _, orders, price, start, end = np.repeat(groups, [group[0] for group in groups], axis=0)[rng.permutation(500)].T
    buyers = np.repeat(np.arange(500), 1 + rng.poisson(orders - 1))
    days = rng.uniform(start[buyers], end[buyers]).astype(int)
    buyers, days = buyers[np.argsort(days, kind="stable")], np.sort(days)
    lines = np.repeat(np.arange(len(days)), 1 + rng.poisson(0.6, len(days)))
    buyers, n = buyers[lines], len(lines)
    is_refund = (orders[buyers] > 5) & (rng.random(n) < 0.02)
    departments = np.where(rng.random(n) < 0.6, buyers % 3, rng.integers(3, size=n))
    return {
        "order": np.array([f"A-{10_001 + order}" for order in lines]),
        "customer": np.array([f"C{buyer + 1:04}" for buyer in buyers]),
        "date": (np.datetime64("2023-01-01") + days[lines]).astype(str),
        "department": np.array(["Garden", "Kitchen", "Tools"])[departments],
        "amount": (np.where(is_refund, -1, 1) * price[buyers] * rng.lognormal(0, 0.45, n)).round(2),
    }
