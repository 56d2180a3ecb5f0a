import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from locator.placing import geo
from locator.placing.grid import Grid, default_cell_size, z_codes
from locator.placing.priors import climate_prior, population_prior
from locator.placing.spread import spread_scores


def grid_of(points, cell_size):
    return Grid.split(np.sort(z_codes(*np.transpose(points))), cell_size)


def test_a_cell_splits_only_above_its_size():
    points = [(10, 10), (60, 100), (-10, -10)]
    assert grid_of(points, 3).bounds.tolist() == [[-90, -180, 90, 180]]
    grid = grid_of(points, 2)
    assert grid.bounds.tolist() == [[-90, -180, 0, 0], [0, 0, 90, 180]]
    assert grid.counts.tolist() == [1, 2]
    assert grid_of(points, 1).bounds.tolist() == [[-90, -180, 0, 0], [0, 0, 45, 90], [45, 90, 90, 180]]


def test_splitting_stops_at_a_half_side_of_a_hundredth_degree():
    grid = grid_of([(48.1, 11.5)] * 50, 1)
    south, _, north, _ = grid.bounds[0]
    assert grid.counts.tolist() == [50]
    assert (north - south) / 2 <= 0.01 < north - south


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.floats(-90, 90), st.floats(-180, 179.999)), min_size=1, max_size=40), st.integers(1, 5))
def test_every_photo_lies_in_its_cell(points, cell_size):
    grid = grid_of(points, cell_size)
    lat, lon = np.transpose(points)
    cells = grid.cell_of(z_codes(lat, lon))
    south, west, north, east = grid.bounds[cells].T
    assert ((south - 1e-9 <= lat) & (lat <= north + 1e-9) & (west - 1e-9 <= lon) & (lon <= east + 1e-9)).all()
    assert np.bincount(cells).tolist() == grid.counts.tolist()


def test_cell_size_rises_to_the_papers():
    assert [default_cell_size(n) for n in (10, 500_000, 1_850_000, 3_200_000, 48_000_000)] == [
        200,
        200,
        2600,
        5000,
        5000,
    ]


def test_a_view_across_180_degrees_and_merging():
    grid = grid_of([(1, 179), (1.5, 178), (1, -179), (1, 0.5), (1, 100)], 1)
    bounds, counts, cells = grid.in_view(0, 177, 2, 183, limit=10)
    assert set(cells) == set(grid.cell_of(z_codes([1, 1.5, 1], [179, 178, -179])))
    bounds, counts, cells = grid.in_view(-90, -180, 90, 180, limit=2)
    assert bounds.tolist() == [[0, -180, 90, 0], [0, 0, 90, 180]]
    assert (counts.tolist(), cells[1]) == ([1, 4], -1)


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        ([(0.5, 0.5)] * 4 + [(0.5, 1.5), (1.5, 1.5)], 1 / 4),  # one group of three squares
        ([(0.5, 0.5)] * 4 + [(1.5, 1.5)], 2 / 4),  # a corner is no edge
        ([(0.5, 179.5), (0.5, -179.5)], 1 / 1),  # 180° is an edge
        ([(0.5, 179.5), (1.5, -179.5)], 2 / 1),
        ([(90, 0.5), (89.5, 0.5), (-90, 0.5)], 2 / 2),
    ],
)
def test_spread(points, expected):
    lat, lon = np.transpose([*points, (0.5, 0.5)])
    assert spread_scores(np.array([0] * len(points) + [1]), lat, lon, 2).tolist() == [expected, 1]


def test_population_prior():
    grid = grid_of([(-10, -10), (10, 10)], 1)
    towns = np.array([20, 30, 20]), np.array([20, 30, -20])  # the third lies in no cell
    assert population_prior(grid, *towns, np.array([100, 50, 7])).tolist() == [1, 151]


def test_climate_prior_is_photos_per_area_of_the_class():
    classes = np.array([[1, 1, 1, 0], [0, 0, 2, 0]])  # equal areas: three of class 1, one of class 2
    lat, lon = np.array([-10, 10, 11]), np.array([-10, 10, 11])
    prior = climate_prior(Grid.split(z_codes(lat, lon), 2), lat, lon, classes)
    assert prior[1] / prior[0] == pytest.approx((2 / 1) / (1 / 3))


def test_distances_and_centres_at_the_edges_of_the_map():
    assert geo.distance_km(0, 179.5, 0, -179.5) == pytest.approx(111.195, abs=0.001)
    assert geo.distance_km(90, 0, 90, 120) == pytest.approx(0, abs=1e-6)
    assert geo.distance_km(90, 0, -90, 0) == pytest.approx(20015.09, abs=0.01)
    assert abs(geo.centre([0, 0], [179, -179])[1]) == pytest.approx(180)
