"""Exercises of 18_graphical_models."""

from collections.abc import Callable, Iterator
from itertools import product
from math import prod

import numpy as np

from coursekit.exercises.exercise import Case, Exercise, Fault, Mistake
from coursekit.exercises.graphical_fields import PROBABILITY_UP, SAFE_RANGE
from coursekit.models import bayes_net
from coursekit.models.bayes_net import Network, Node, Values

# Each variable's parents. They are not always in the order of the variables.
_CHAIN = {"a": "", "b": "a"}
_TWO_CAUSES = {"a": "", "b": "", "c": "ba"}
_DIAMOND = {"a": "", "b": "a", "c": "a", "d": "cb"}
_FIVE = {"a": "", "b": "", "c": "ab", "d": "c", "e": "ca"}


def _network(graph: dict[str, str], rng: np.random.Generator) -> Network:
    network = {}
    for name, parents in graph.items():
        rows = list(product((0, 1), repeat=len(parents)))
        chances = rng.choice([0.1, 0.15, 0.2, 0.3, 0.4, 0.65, 0.75, 0.95], len(rows), replace=False)
        network[name] = Node(tuple(parents), dict(zip(rows, chances.tolist(), strict=True)))
    return network


def _states(rng: np.random.Generator) -> Iterator[Case]:
    graphs = [_CHAIN, _CHAIN, _TWO_CAUSES, _DIAMOND, _FIVE, _FIVE]
    for graph, bits in zip(graphs, ["10", "11", "101", "0100", "01101", "10010"], strict=True):
        yield _network(graph, rng), dict(zip(graph, map(int, bits), strict=True))


def _entry(network: Network, name: str, values: Values) -> float:
    """The table's entry, P(name = 1 | parents), whatever value `name` has."""
    return bayes_net.conditional(network, name, {**values, name: 1})


def _factors(network: Network, values: Values) -> list[float]:
    return [bayes_net.conditional(network, name, values) for name in network]


def _reordered(network: Network, values: Values) -> float:
    resorted = {name: Node(tuple(sorted(ps)), table) for name, (ps, table) in network.items()}
    return bayes_net.joint(resorted, values)


def _keyed_by(key: Callable[..., object]) -> Callable[..., float]:
    return lambda net, values: prod(table[key(ps, values)] for ps, table in net.values())


JOINT = Exercise(
    id="graphical.joint",
    title="The joint probability",
    reference=bayes_net.joint,
    inputs=_states,
    hints=(
        "Each variable gives one factor, which you look up in its own table.",
        "The table's entry $p$ is the probability of 1. The factor is $p$ if the variable is 1, "
        "and $1 - p$ if it is 0.",
        "Start from 1. For `name, node in network.items()`, look up `node.table[tuple(values[q] "
        "for q in node.parents)]`, and multiply by that or by 1 minus it, as `values[name]` says.",
    ),
    mistakes=(
        Mistake(
            "always-true",
            lambda net, values: prod(_entry(net, name, values) for name in net),
            "You use the table's entry even when the variable is 0. The entry is the probability "
            "of 1, so a 0 needs 1 minus it.",
        ),
        Mistake(
            "skipped-zeros",
            lambda net, values: prod(_entry(net, name, values) for name in net if values[name]),
            "You skip the variables that are 0. Not happening has a probability too: 1 − p.",
        ),
        Mistake(
            "swapped",
            lambda net, values: prod(1 - factor for factor in _factors(net, values)),
            "p and 1 − p have changed places. The table gives the probability of 1.",
        ),
        Mistake(
            "added",
            lambda net, values: sum(_factors(net, values)),
            "You added the factors. For all of these things to happen together, multiply.",
        ),
        Mistake(
            "starts-at-zero",
            lambda net, values: 0.0,
            "Your result is always 0. A product must start from 1.",
        ),
        Mistake(
            "first-factor",
            lambda net, values: _factors(net, values)[0],
            "Only the first variable counts. Is the `return` inside the loop?",
        ),
        Mistake(
            "last-factor",
            lambda net, values: _factors(net, values)[-1],
            "Only the last variable counts. In the loop, multiply with `*=`.",
        ),
        Mistake(
            "no-priors",
            lambda net, v: prod(bayes_net.conditional(net, n, v) for n in net if net[n].parents),
            "You left out the variables with no parents. Their tables have one key, `()`.",
        ),
        Mistake(
            "parents-order",
            _reordered,
            "The key has the parents' values in the wrong order. Go through `node.parents`.",
        ),
        Mistake(
            "names-as-key",
            _keyed_by(lambda parents, values: parents),
            "You looked up the parents' names. The key is a tuple of their values, such as (1, 0).",
        ),
        Mistake(
            "list-as-key",
            _keyed_by(lambda parents, values: [values[parent] for parent in parents]),
            "A list cannot be a dictionary's key. Wrap it in `tuple(...)`.",
        ),
    ),
)


def _questions(rng: np.random.Generator) -> Iterator[Case]:
    yield _network(_CHAIN, rng), "a", {"b": 1}
    yield _network(_TWO_CAUSES, rng), "b", {"a": 0, "c": 1}
    yield _network(_DIAMOND, rng), "b", {"d": 0}
    yield _network(_DIAMOND, rng), "d", {}
    yield _network(_FIVE, rng), "a", {"d": 1, "e": 0}
    yield _network(_FIVE, rng), "e", {"b": 1}


def _with(network: Network, query: str, evidence: Values, value: int = 1) -> float:
    return bayes_net.probability(network, {**evidence, query: value})


def _rest_zero(network: Network, query: str, evidence: Values) -> float:
    return bayes_net.posterior(
        network, query, {n: evidence.get(n, 0) for n in network if n != query}
    )


def _counted(network: Network, query: str, evidence: Values) -> float:
    return float(np.mean([values[query] for values in bayes_net.completions(network, evidence)]))


def _adding_to_evidence(network: Network, query: str, evidence: dict[str, int]) -> float:
    answer = bayes_net.posterior(network, query, evidence)
    evidence[query] = 1
    return answer


POSTERIOR = Exercise(
    id="graphical.posterior",
    title="Ask the network",
    reference=bayes_net.posterior,
    inputs=_questions,
    builds_on=(JOINT,),
    kit=(bayes_net.probability,),
    hints=(
        "Of all the worlds that agree with the evidence, what share of the probability lies in "
        "those where the query is 1?",
        "Keep two sums of `joint`: one over every completion of the evidence, and one over "
        "those with `values[query] == 1`.",
        "Loop `for values in completions(network, evidence)`. Add `joint(network, values)` to "
        "`total`, and also to `yes` if `values[query]` is 1. Return `yes / total`.",
    ),
    mistakes=(
        Mistake(
            "not-normalised",
            _with,
            "That is P(query = 1 and the evidence). Divide by P(evidence), the sum over all the "
            "completions.",
        ),
        Mistake(
            "odds",
            lambda net, q, e: _with(net, q, e) / _with(net, q, e, 0),
            "You divided by the worlds where the query is 0, which gives the odds. Divide by all "
            "the worlds that agree with the evidence.",
        ),
        Mistake(
            "likelihood",
            lambda net, q, e: _with(net, q, e) / _with(net, q, {}),
            "That is P(evidence | query), the question turned round. Divide by P(evidence).",
        ),
        Mistake(
            "prior",
            lambda net, q, e: _with(net, q, {}),
            "That is the probability before any evidence. Sum only over the completions of "
            "`evidence`.",
        ),
        Mistake(
            "complement",
            lambda net, q, e: 1 - bayes_net.posterior(net, q, e),
            "That is the probability that the query is 0. Return the probability of 1.",
        ),
        Mistake(
            "upside-down",
            lambda net, q, e: 1 / bayes_net.posterior(net, q, e),
            "The fraction is upside down. P(evidence) goes underneath.",
        ),
        Mistake(
            "unobserved-as-zero",
            _rest_zero,
            "You set the unobserved variables to 0. Unknown is not false: sum over both values.",
        ),
        Mistake(
            "counted",
            _counted,
            "You counted the worlds. They are not equally likely, so weigh each by `joint`.",
        ),
        Mistake(
            "query-in-quotes",
            lambda net, q, e: bayes_net.completions(net, e)[0]["query"],
            "No variable is called “query”. The argument `query` holds the name, so write "
            "`world[query]`, without quotes.",
        ),
        Mistake(
            "always-one",
            lambda net, q, e: 1.0,
            "Your two sums cover the same worlds. Test `values[query]`, not `query in values`, "
            "and keep the query out of the evidence for the lower sum.",
        ),
        Mistake(
            "in-place",
            _adding_to_evidence,
            "The result is right, but you added the query to the caller's `evidence`. Make a new "
            "dictionary: `{**evidence, query: 1}`.",
        ),
    ),
)

_VERDICTS = ("rises", "same", "falls", "same", "falls")
_SLIPS = ("effect-says-nothing", "causes-linked", "no-explaining-away", "not-screened", "indirect")


def _judge_verdicts(answer: tuple[str, ...]) -> Fault | None:
    words = [word.strip().casefold() for word in answer]
    if not set(words) <= set(_VERDICTS):
        return Fault("unknown-word")
    wrong = [s for s, word, right in zip(_SLIPS, words, _VERDICTS, strict=True) if word != right]
    return Fault(wrong[0]) if wrong else None


def _but(case: int, word: str) -> tuple[str, ...]:
    return (*_VERDICTS[: case - 1], word, *_VERDICTS[case:])


VERDICTS = Exercise(
    id="graphical.verdicts",
    title="Read the graph",
    reference=_VERDICTS,
    judge=_judge_verdicts,
    hints=(
        "Draw the graph. It is the alarm network with one caller: which variable plays which part?",
        "Observing the middle of a chain blocks it. Observing a common effect, or anything that "
        "it causes, links its causes.",
        "Try each case in the lab, with burglary for flu, earthquake for hay fever, alarm for "
        "sneezing and john_calls for tissues.",
    ),
    mistakes=(
        Mistake("unknown-word", _but(1, "up"), 'Each verdict is "rises", "falls" or "same".'),
        Mistake(
            "effect-says-nothing",
            _but(1, "same"),
            "Look again at case 1. Evidence travels against the arrows too: tissues suggest "
            "sneezing, and what does sneezing suggest?",
        ),
        Mistake(
            "causes-linked",
            _but(2, "falls"),
            "Look again at case 2. Nobody has seen a sneeze, so there is nothing to explain away.",
        ),
        Mistake(
            "no-explaining-away",
            _but(3, "same"),
            "Look again at case 3. The causes are independent only until their common effect is "
            "seen. The sneezing now has another explanation.",
        ),
        Mistake(
            "not-screened",
            _but(4, "rises"),
            "Look again at case 4. Tissues bear on flu only by suggesting sneezing, and you know "
            "about that already.",
        ),
        Mistake(
            "indirect",
            _but(5, "same"),
            "Look again at case 5. The tissues are evidence of sneezing, and that is enough to "
            "make the two causes compete.",
        ),
    ),
)

EXERCISES = (JOINT, POSTERIOR, VERDICTS, PROBABILITY_UP, SAFE_RANGE)
