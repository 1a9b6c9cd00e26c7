"""The choice of sites, against covariances that are inverted outright."""

import itertools

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from pinn_apps.reconstruction.placement.exchange import Design, choose


def problem(seed, sites=12, strength=3):
    random = np.random.default_rng(seed)
    return strength * random.standard_normal((sites, 2, 9)), random.uniform(0.1, 1, 9) ** 3


def variance(rows, weight, chosen):
    information = np.eye(len(weight)) + sum(rows[site].T @ rows[site] for site in chosen)
    return weight @ np.linalg.inv(information).diagonal()


@pytest.mark.parametrize("strength", [0.1, 3, 1000])
@pytest.mark.parametrize("seed", range(4))
def test_gains_stay_true_as_sensors_come_and_go(seed, strength):
    rows, weight = problem(seed, strength=strength)
    design = Design(rows, weight, [0])
    for site in range(1, 8):
        design.add(site)
    design.remove(2)
    now, others = variance(rows, weight, [0, 1, 3, 4, 5, 6, 7]), np.array([2, 8, 9, 10, 11])
    assert design.variance == pytest.approx(now, rel=1e-6)
    true = [now - variance(rows, weight, [*design.chosen, site]) for site in others]
    assert design.gains(others) == pytest.approx(true, rel=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_no_single_move_improves_the_choice(seed):
    rows, weight = problem(seed)
    chosen = choose(rows, weight, np.arange(12.0)[:, None], 4, 1, 0)
    assert chosen[0] == 0 and len(set(chosen)) == 4
    for out, into in itertools.product(chosen[1:], set(range(12)) - set(chosen)):
        assert variance(rows, weight, {*chosen, into} - {out}) > 0.998 * variance(rows, weight, chosen)


@pytest.mark.parametrize("seed", range(8))
def test_the_spacing_holds_even_where_only_a_close_packing_has_room(seed):
    places = np.arange(13.0)[:, None]
    assert sorted(choose(*problem(seed, 13), places, 5, 0, 3)) == [0, 3, 6, 9, 12]
    assert pdist(places[choose(*problem(seed, 13), places, 4, 1, 2.5)]).min() >= 2.5
