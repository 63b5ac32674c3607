"""The tour's cards, against the runs that play beside them."""

import numpy as np

from tests.ui.making import experiment_at
from ui.lessons import tour

CARDS = {card["title"]: card for card in tour.CARDS}


def run_of(title):
    card = CARDS[title]
    descent = experiment_at(tour.RECORDINGS[card["recording"]][card["take"]]).descent
    shown = descent.trace.steps <= card["until"]
    return descent, descent.trace.thetas[shown], descent.trace.costs[shown]


def test_it_can_be_read_in_about_a_minute():
    assert sum(len(card["text"].split()) for card in tour.CARDS) < 280


def test_the_gentle_run_starts_flat_always_falls_and_ends_at_the_star():
    descent, thetas, costs = run_of("The line and its errors")
    assert not thetas[0].any()
    assert (np.diff(costs) < 0).all()
    assert np.abs(thetas[-1] - descent.reference.theta).max() < 0.3


def test_the_bold_run_lands_higher_on_the_other_side_with_ever_longer_jumps():
    descent, thetas, costs = run_of("Too large a step")
    jumps = np.diff(thetas[:, 1])
    assert descent.trace.status == "diverged"
    assert (jumps[1:] / jumps[:-1] < -1).all()
    assert (np.diff(costs) > 0).all()
