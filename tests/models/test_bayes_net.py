import pytest

from coursekit.models import bayes_net

NETWORK = bayes_net.burglary()
BOTH_CALL = {"john_calls": 1, "mary_calls": 1}


def test_the_textbook_query():
    """Russell and Norvig, 4th edition, section 13.3."""
    assert bayes_net.posterior(NETWORK, "burglary", BOTH_CALL) == pytest.approx(0.284, abs=5e-4)
    joints = [bayes_net.probability(NETWORK, {**BOTH_CALL, "burglary": b}) for b in (1, 0)]
    assert joints == pytest.approx([0.00059224, 0.0014919], abs=5e-8)


def test_the_joint_sums_to_one():
    assert bayes_net.probability(NETWORK, {}) == pytest.approx(1)


def test_an_earthquake_explains_the_alarm_away():
    def belief(**evidence):
        return bayes_net.posterior(NETWORK, "burglary", evidence)

    assert belief(earthquake=1) == pytest.approx(0.001)
    assert belief(alarm=1) == pytest.approx(0.3736, abs=1e-4)
    assert belief(alarm=1, earthquake=1) == pytest.approx(0.00095 / (0.00095 + 0.999 * 0.29))
    assert belief(alarm=1, john_calls=1) == pytest.approx(belief(alarm=1))
    assert (belief(burglary=0), belief(burglary=1)) == (0, 1)


@pytest.mark.parametrize(
    ("network", "query", "evidence", "message"),
    [
        (NETWORK, "thief", {}, "no variable is called 'thief'"),
        (NETWORK, "alarm", {"John": 1}, "no variable is called 'John'"),
        (NETWORK, "alarm", {"burglary": "yes"}, "must be 0 or 1"),
        (bayes_net.burglary(0), "alarm", {"burglary": 1}, "impossible"),
        ({str(i): bayes_net.Node((), {(): 0.5}) for i in range(17)}, "0", {}, "at most 16"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(network, query, evidence, message):
    with pytest.raises(ValueError, match=message):
        bayes_net.posterior(network, query, evidence)
