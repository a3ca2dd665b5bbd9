import ctypes
import time

import numpy as np
import pytest

import perfcal

COMMON = {"inputs": lambda n: (np.random.rand(n),), "sizes": {"n": (100, 400)}, "name": "f", "budget": 30}


def sort_by(a, way="slow"):
    time.sleep({"slow": 0.003, "hang": 1000}.get(way, 0))
    if way == "crash":
        ctypes.string_at(8)
    if way == "raise":
        raise ValueError("not this way")
    return a if way == "wrong" or (way == "even" and len(a) % 2) else np.sort(a)


@pytest.mark.parametrize("reference", [np.sort, None])
def test_each_bad_configuration_is_named_and_the_search_ends_well(reference):
    ways = ["slow", "wrong", "crash", "hang", "raise", "fast"]
    with pytest.warns(UserWarning, match="4 of f's configurations failed"):
        tuned = perfcal.tune(sort_by, tunables={"way": ways}, reference=reference, timeout=1, **COMMON)
    assert tuned.config(n=200) == {"way": "fast"}
    assert {each.config["way"]: each.outcome for each in tuned.failures} == {
        "wrong": "wrong_result",
        "crash": "crash",
        "hang": "timeout",
        "raise": "launch_error",
    }
    assert tuned.config(n=10**6) == {"way": "slow"}, "beyond what was verified"
    assert perfcal.open().model("f").config(n=200) == {"way": "fast"}
    assert set(perfcal.open().measurements("f").config) == {"way=fast"}


def test_what_is_wrong_only_at_odd_sizes_does_not_win():
    with pytest.warns(UserWarning, match="way=even"):
        assert perfcal.tune(sort_by, tunables={"way": ["slow", "even"]}, **COMMON).config(n=200) == {"way": "slow"}


def test_a_search_with_nothing_to_check_says_so():
    with pytest.warns(UserWarning, match="so it was not checked"):
        perfcal.tune(lambda a, block: None, tunables={"block": [1, 2]}, **COMMON | {"sizes": {"n": 9}})


def test_values_come_back_as_they_were_given():
    def function(a, kind, shape, flag, size):
        time.sleep(0 if (kind, shape, flag, size) == (np.float64, (2, 2), None, "1.0") else 0.002)
        return a

    tunables = {"kind": [float, np.float64], "shape": [(2, 2)], "flag": [True, None], "size": [1.0, "1.0"]}
    best = perfcal.tune(function, tunables=tunables, **COMMON | {"sizes": {"n": 9}}).config(n=9)
    assert best == {"kind": np.float64, "shape": (2, 2), "flag": None, "size": "1.0"}


def test_a_requirement_keeps_configurations_out():
    def function(a, block):
        time.sleep(0.01 / block)
        return a if block < 64 else None

    tuned = perfcal.tune(function, tunables={"block": [1, 32, 64]}, require=["block < 64"], **COMMON)
    assert (tuned.config(n=200), tuned.failures) == ({"block": 32}, [])


def test_an_exception_in_every_configuration_ends_the_search_at_once(tmp_path):
    def function(a, x, y):
        with (tmp_path / "calls").open("a") as calls:
            calls.write(".")
        return misspelt  # noqa: F821

    with pytest.raises(perfcal.Failure, match="return misspelt"):
        perfcal.tune(function, tunables={"x": range(100), "y": range(100)}, reference=np.sort, **COMMON)
    assert len((tmp_path / "calls").read_text()) < 20


def test_bad_tunables_are_refused():
    with pytest.raises(TypeError, match="must take each tunable by name"):
        perfcal.tune(sort_by, tunables={"WAY": [1, 2]}, **COMMON)
    with pytest.raises(TypeError, match="needs a list"):
        perfcal.tune(sort_by, tunables={"way": "fast"}, **COMMON)
    with pytest.raises(ValueError, match="nothing to tune"):
        perfcal.tune(sort_by, tunables={"way": ["fast"]}, **COMMON)


def test_what_failed_with_one_version_of_a_package_is_tried_again_with_another(script, tmp_path):
    source = """
import sys; sys.path.insert(0, "{0}/site-packages")
import library, perfcal
def function(n, way):
    return n * (library.factor if way else 1)
print(len(perfcal.tune(function, inputs=lambda n: n, sizes={{"n": 5}}, tunables={{"way": [0, 1]}}).failures))
"""
    for version, factor in (("1", 2), ("2", 1)):  # two environments, and the first stays as it was
        (tmp_path / version / "site-packages").mkdir(parents=True)
        (tmp_path / version / "site-packages/library.py").write_text(f"__version__, factor = {version}, {factor}")
    assert [script(source.format(version)).strip() for version in "12"] == ["1", "0"]
