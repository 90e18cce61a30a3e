import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import io
from scipy.spatial import distance

from opinionlab import InputError, datasets, ldl
from opinionlab.cli import main
from support import reference


def test_the_six_measures_equal_the_reference():
    theirs = reference("ldl/measures_tiny.json")
    assert_allclose(
        ldl.score_rows(theirs["true"], theirs["predicted"], floor=2**-52), pd.DataFrame(theirs["per_row"]), atol=1e-12
    )


def test_zeros():
    rows = ldl.score_rows([[1, 0], [1, 0], [0.5, 0.5]], [[1, 0], [0.5, 0.5], [1, 0]])
    assert_allclose(rows[["kl", "canberra"]], [[0, 0], [np.log(2), 4 / 3], [np.inf, 4 / 3]])


@pytest.mark.parametrize("seed", range(3))
def test_the_catalogue_agrees_with_scipy_and_with_itself(seed):
    d, p = np.random.default_rng(seed).dirichlet(np.ones(5), 2)
    m, table = ldl.all_measures(d, p), ldl.measure_table()
    assert len(table) == 41 and table.family.nunique() == 8
    theirs = {name: getattr(distance, name)(d, p) for name in ("euclidean", "chebyshev", "canberra")}
    theirs |= {"sorensen": distance.braycurtis(d, p), "minkowski_3": distance.minkowski(d, p, 3)}
    theirs |= {"jensen_shannon": distance.jensenshannon(d, p) ** 2, "jensen_difference": m.topsoe / 2}
    theirs |= {"intersection": 1 - m.city_block / 2, "matusita": m.squared_chord**0.5, "tanimoto": m.soergel}
    theirs |= {"additive_symmetric": m.pearson + m.neyman, "taneja": m.jeffreys / 4 - m.jensen_shannon}
    theirs |= {"harmonic_mean": 1 - m.squared_chi / 2, "jaccard": 2 * m.dice / (1 + m.dice)}
    assert_allclose(m[list(theirs)], list(theirs.values()))
    assert_allclose(ldl.all_measures(d, d)[~table.is_similarity], 0, atol=1e-7)
    assert not ldl.all_measures([1, 0, 0], [0, 1, 0]).isna().any()


def test_restatements_share_a_cluster_and_only_one_is_selected():
    rng = np.random.default_rng(0)
    experiments = [ldl.all_measures(*rng.dirichlet(np.full(c, 3.0), (2, 9))) for c in rng.integers(2, 19, 30)]
    result = ldl.cluster_measures(experiments, 0.01)
    assert result.clusters[["city_block", "sorensen", "intersection"]].nunique() == 1
    assert result.select(["neyman", "sorensen", "intersection", "canberra", "clark"]) == ["sorensen", "clark"]
    with pytest.raises(InputError, match="a column for each measure"):
        ldl.cluster_measures(experiments[0])
    assert result.plot().has_data()
    plt.close("all")


def test_the_artificial_data_equals_the_reference():
    theirs = reference("ldl/artificial.json")
    assert_allclose(ldl.artificial.distributions(theirs["generator"]["x"]), theirs["generator"]["d"])
    X, (surface, true) = np.random.RandomState(0).uniform(-1, 1, (500, 3)), ldl.artificial.surface()
    predicted = ldl.SABFGS.as_published().fit(X, ldl.artificial.distributions(X)).predict(surface)
    assert ldl.score(true, predicted).kl == pytest.approx(theirs["results"]["SA_BFGS"]["kl_divergence"], rel=1e-3)


def test_a_comparison_ranks_in_the_right_direction():
    sets = {size: ldl.artificial.training_set(size, 0) for size in (60, 90)}
    result = ldl.compare({"kernel": ldl.LDSVR(), "linear": ldl.SABFGS()}, sets, 3, progress=False)
    assert result.table.mean_rank.to_dict() == {"kernel": 1, "linear": 2, "mean": 3}
    assert (
        result.spread.shape == (6, 6) and result.plot().has_data() and ldl.artificial.plot(ldl.artificial.surface(9)[1])
    )
    plt.close("all")


def test_any_matlab_file_of_the_published_form_can_be_compared(tmp_path, capsys):
    X, D = ldl.artificial.training_set(40, 0)
    io.savemat(tmp_path / "own.mat", {"features": X, "labels": D})
    assert (
        main(["compare", str(tmp_path / "own.mat"), "--folds", "2"]) == 0 and "LDLogitBoost" in capsys.readouterr().out
    )
    io.savemat(tmp_path / "own.mat", {"features": X})
    with pytest.raises(InputError, match="'labels'"):
        datasets.label_distributions(tmp_path / "own.mat")
