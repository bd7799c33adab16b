"""Bayesian networks of true-or-false variables, with exact inference by enumeration."""

from collections.abc import Mapping
from itertools import product
from math import prod
from typing import NamedTuple

MAX_UNOBSERVED = 16  # each one doubles the work


class Node(NamedTuple):
    parents: tuple[str, ...]
    table: Mapping[tuple[int, ...], float]  # the parents' values, 0 or 1 → P(this is 1)


Network = Mapping[str, Node]  # parents before their children
Values = Mapping[str, int]


def burglary(p_burglary: float = 0.001, p_earthquake: float = 0.002) -> dict[str, Node]:
    """Pearl's alarm, with the numbers of Russell and Norvig's textbook."""
    alarm = Node(
        ("burglary", "earthquake"), {(1, 1): 0.95, (1, 0): 0.94, (0, 1): 0.29, (0, 0): 0.001}
    )
    return {
        "burglary": Node((), {(): p_burglary}),
        "earthquake": Node((), {(): p_earthquake}),
        "alarm": alarm,
        "john_calls": Node(("alarm",), {(1,): 0.90, (0,): 0.05}),
        "mary_calls": Node(("alarm",), {(1,): 0.70, (0,): 0.01}),
    }


def conditional(network: Network, name: str, values: Values) -> float:
    """P(xᵢ | parents of xᵢ), for the values given."""
    parents, table = network[name]
    p = table[tuple(values[parent] for parent in parents)]
    return p if values[name] else 1 - p


def joint(network: Network, values: Values) -> float:
    """P(x₁, …, xₙ) = Π P(xᵢ | parents of xᵢ)."""
    return prod(conditional(network, name, values) for name in network)


def completions(network: Network, evidence: Values) -> list[dict[str, int]]:
    """Every way to give all the variables values that agrees with the evidence."""
    for name, value in evidence.items():
        if name not in network:
            raise ValueError(f"no variable is called {name!r}; there are {', '.join(network)}")
        if value not in (0, 1):
            raise ValueError(f"{name} must be 0 or 1, but is {value!r}")
    unobserved = [name for name in network if name not in evidence]
    if len(unobserved) > MAX_UNOBSERVED:
        raise ValueError(
            f"enumeration takes at most {MAX_UNOBSERVED} unobserved variables, "
            f"but there are {len(unobserved)}"
        )
    return [
        {**evidence, **dict(zip(unobserved, values, strict=True))}
        for values in product((0, 1), repeat=len(unobserved))
    ]


def probability(network: Network, evidence: Values) -> float:
    """P(evidence): the joint, summed over all that is unobserved."""
    return sum(joint(network, values) for values in completions(network, evidence))


def posterior(network: Network, query: str, evidence: Values) -> float:
    """P(query = 1 | evidence) = P(query = 1, evidence) / P(evidence)."""
    p_evidence = probability(network, evidence)
    if p_evidence == 0:
        raise ValueError(f"the evidence {dict(evidence)} is impossible in this network")
    if query in evidence:
        return float(evidence[query])
    return probability(network, {**evidence, query: 1}) / p_evidence
