import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from lymphlib import InputError
from lymphlib.portraits import analyse, load_map, ranked_genes

FROZEN = Path(__file__).parents[1] / "frozen"


@pytest.mark.parametrize("version", [1, 2])
def test_each_version_still_opens_and_gives_the_same_results(version):
    stem = f"map_version_{version}"
    patients = pd.read_csv(FROZEN / f"{stem}_input.csv", index_col=0)
    expected = pd.read_csv(FROZEN / f"{stem}_output.csv", index_col=0, dtype={"subtype": str})
    result = analyse(patients, on=load_map(FROZEN / f"{stem}.npz"))
    assert_frame_equal(result.samples, expected.iloc[:, :3])
    np.testing.assert_allclose(result.portraits, expected.iloc[:, 3:], atol=1e-7)


def test_version_1_can_be_saved_again_whole(tmp_path):
    load_map(FROZEN / "map_version_1.npz").save(tmp_path / "map.npz")
    with np.load(FROZEN / "map_version_1.npz") as old, np.load(tmp_path / "map.npz") as new:
        assert all(np.array_equal(old[name], new[name]) for name in set(old) - {"header"})
    assert not load_map(tmp_path / "map.npz").tested


def test_the_reach_of_version_1_is_recovered_from_its_bootstrap(toy, tmp_path):
    toy.result.map.save(tmp_path / "new.npz")
    with np.load(tmp_path / "new.npz") as archive:
        arrays = dict(archive)
    reach = arrays.pop("reach")
    np.savez(tmp_path / "old.npz", **arrays | {"header": with_header(arrays, version=1)})
    np.testing.assert_allclose(load_map(tmp_path / "old.npz").centroids.reach, reach, rtol=0.3)


def with_header(arrays, **changes):
    header = json.loads(arrays["header"].tobytes()) | changes
    return np.frombuffer(json.dumps(header).encode(), np.uint8)


def test_round_trip_is_exact_and_keeps_the_file_name(toy, tmp_path):
    toy.result.map.save(tmp_path / "cohort.map")
    assert [path.name for path in tmp_path.iterdir()] == ["cohort.map"]
    before, after = (
        analyse(toy.X, on=on) for on in (toy.result.map, load_map(tmp_path / "cohort.map"))
    )
    assert after.portraits.equals(before.portraits)
    assert after.samples.equals(before.samples)
    assert after.spots.nodes.equals(before.spots.nodes)


def test_one_new_patient_gets_the_training_cohorts_ranks(toy, tmp_path):
    toy.result.map.save(tmp_path / "map")
    ranked = ranked_genes(analyse(toy.new.iloc[:1], on=load_map(tmp_path / "map")))
    assert_frame_equal(ranked, ranked_genes(toy.result))
    spot, gene, r = ranked.loc[0, ["spot", "gene", "r"]]
    assert r == pytest.approx(toy.result.expression[gene].corr(toy.result.spots.profiles[spot]))


def test_a_map_without_ranks_lists_one_patients_highest_genes_first():
    patient = pd.read_csv(FROZEN / "map_version_2_input.csv", index_col=0).iloc[:1]
    result = analyse(patient, on=load_map(FROZEN / "map_version_2.npz"))
    ranked = ranked_genes(result).query("spot == 'A'")
    assert result.expression.iloc[0][ranked["gene"]].is_monotonic_decreasing
    assert ranked["r"].isna().all()


def test_numbers_as_gene_names_survive(toy, tmp_path):
    X = toy.X.to_numpy()
    result = analyse(X, size=10, n_resamples=5)
    result.map.save(tmp_path / "map")
    assert analyse(X, on=load_map(tmp_path / "map")).portraits.equals(result.portraits)


def test_file_names_no_patient(toy, tmp_path):
    toy.result.map.save(tmp_path / "map")
    with np.load(tmp_path / "map") as arrays:
        assert b"S01" not in arrays["header"].tobytes()
        assert all(len(toy.X) not in array.shape for array in arrays.values())


def rewritten(tmp_path, **changes):
    with np.load(FROZEN / "map_version_1.npz") as arrays:
        np.savez(tmp_path / "map.npz", **dict(arrays) | changes)
    return tmp_path / "map.npz"


def test_later_version_is_refused(tmp_path):
    header = json.dumps({"format": "lymphlib portrait map", "version": 99}).encode()
    with pytest.raises(InputError, match=r"version 99.*Upgrade"):
        load_map(rewritten(tmp_path, header=np.frombuffer(header, np.uint8)))


def test_pickled_array_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a saved portrait map"):
        load_map(rewritten(tmp_path, quantiles=np.array([{}], dtype=object)))


@pytest.mark.parametrize("length", [0, 3, 2000], ids=["empty", "not_an_archive", "cut_short"])
def test_damaged_file_is_refused(tmp_path, length):
    (tmp_path / "map").write_bytes((FROZEN / "map_version_1.npz").read_bytes()[:length])
    with pytest.raises(InputError, match="damaged"):
        load_map(tmp_path / "map")


def test_absent_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="can't be read"):
        load_map(tmp_path / "absent")


DAMAGE = {
    "a node off the grid": lambda a: {"nodes": a["nodes"] + 25},
    "nodes as fractions": lambda a: {"nodes": a["nodes"] / 2},
    "a gene too few": lambda a: {"quantiles": a["quantiles"][1:]},
    "unsorted quantiles": lambda a: {"quantiles": a["quantiles"][::-1]},
    "a gap among the means": lambda a: {"means": a["means"] * np.nan},
    "a gap in a centroid": lambda a: {"centroids": a["centroids"] * np.nan},
    "rounds of another map": lambda a: {"rounds": a["rounds"][:, :, :9]},
    "no rounds": lambda a: {"rounds": a["rounds"][:0]},
    "axes of another map": lambda a: {"axes": np.ones((9, 2))},
    "ranks of another map": lambda a: {"correlations": np.ones(9)},
    "no spread": lambda a: {"spreads": a["spreads"] * 0},
    "numbers for spots": lambda a: {"spot_nodes": np.zeros(25)},
    "no width": lambda a: {"header": with_header(a, sigma=0)},
    "a huge grid": lambda a: {"header": with_header(a, size=10**6)},
    "no subtypes named": lambda a: {"header": with_header(a, subtypes=[])},
    "version 0": lambda a: {"header": with_header(a, version=0)},
}


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_sound_archive_with_unsound_contents_is_refused_by_name(tmp_path, version, damage):
    with np.load(FROZEN / f"map_version_{version}.npz") as archive:
        np.savez(tmp_path / "cohort.npz", **dict(archive) | DAMAGE[damage](archive))
    with pytest.raises(InputError, match=r"cohort\.npz .* damaged"):
        load_map(tmp_path / "cohort.npz")


def test_a_changed_byte_is_refused_by_name_or_changes_nothing(tmp_path):
    original = (FROZEN / "map_version_1.npz").read_bytes()
    expected = load_map(FROZEN / "map_version_1.npz")
    for place in [*range(0, len(original), 97), *range(len(original) - 200, len(original))]:
        spoilt = bytearray(original)
        spoilt[place] ^= 0x41
        (tmp_path / "cohort.npz").write_bytes(spoilt)
        try:
            loaded = load_map(tmp_path / "cohort.npz")
        except InputError as error:
            assert "cohort.npz" in str(error)
        else:
            assert loaded.som.nodes_.equals(expected.som.nodes_)
            assert loaded.centroids.means.equals(expected.centroids.means)
