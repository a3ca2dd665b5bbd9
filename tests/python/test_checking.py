"""What counts as the same effects. No worker is started."""

import dataclasses
from collections import namedtuple
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from perfcal._checking.case import Case
from perfcal._checking.comparison import Judge, WrongResult
from perfcal._native import worker_library

Pair = namedtuple("Pair", "index value")


@dataclasses.dataclass
class Box:
    values: object

    def __call__(self):
        return self.values


def complaint(function, reference, *arguments, **tolerance):
    case = Case(dict(enumerate(arguments)), Judge(worker_library("cpu"), **tolerance), tuple)
    expected = case.run(case.bind(reference))
    try:
        case.compare(case.run(case.bind(function)), expected, case.bind(reference))
    except WrongResult as wrong:
        return str(wrong)
    return None


def frame(a):
    return pd.DataFrame({"x": a, "text": ["one", np.nan] * (len(a) // 2)})


def values(count=1000, dtype="f8", seed=0):
    return np.random.default_rng(seed).standard_normal(count).astype(dtype)


@pytest.mark.parametrize(
    ("function", "reference"),
    [
        (lambda a: a.sort(), np.sort),
        (np.sort, lambda a: a.sort()),
        (lambda a: (a.sort(), a)[1], np.sort),
        (lambda a: a.sort(), lambda a: (a.sort(), a)[1]),
        (sorted, np.sort),
        (lambda a: sum(a.tolist()), np.sum),
        (lambda a: a**2, lambda a: a.astype("f4") ** 2),
        (lambda a: frame(a / 3), lambda a: frame(a * (1 / 3))),
        (lambda a: np.array(["NaT"], "M8[s]"), lambda a: np.array(["NaT"], "M8[ms]")),
        (lambda a: a.resize(10, 100), lambda a: a.resize(10, 100)),
        (lambda a: (int(a.argmax()), a.max()), lambda a: Pair(a.argmax(), a.max())),
        (lambda a: {"b": a[::2], "a": "x"}, lambda a: {"a": "x", "b": a[::2].copy()}),
        (lambda a: np.where(a > 0, a / 3, np.nan), lambda a: np.where(a > 0, a * (1 / 3), np.nan)),
        (lambda a: np.fft.ifft(np.fft.fft(a)), lambda a: a + 0),
        (lambda a: Box([Fraction(1, 3), {2**80}]), lambda a: Box([Fraction(2, 6), {2**80}])),
    ],
)
def test_the_same_effects_pass_in_any_form(function, reference):
    data = values()
    assert complaint(function, reference, data) is None
    assert (data == values()).all(), "it is put back"


@pytest.mark.parametrize(
    ("function", "reference", "expected"),
    [
        (lambda a: a[1:].sort(), np.sort, "argument 0[0] is"),
        (lambda a: a * (1 + 1e-7), lambda a: a + 0, "elements wrong"),
        (lambda a: 1e-30 * a, lambda a: 2e-30 * a, "elements wrong"),
        (lambda a: np.where(a > 3, np.nan, a), lambda a: a + 0, "is nan"),
        (lambda a: np.abs(a), lambda a: np.where(a > 0, a, np.nan), "expected nan"),
        (lambda a: (2**60 + 1, 0.5), lambda a: (2**60, 0.5), "result[0] is"),
        (lambda a: {"x": 1}, lambda a: {"y": 1}, "there is result['x'], expected result['y']"),
        (lambda a: (a, a), lambda a: a, "result has 2 arrays or values, expected 1"),
        (lambda a: Box("one"), lambda a: Box("two"), "result.values is one, expected two"),
        (lambda a: a.reshape(10, 100).T, lambda a: a.reshape(100, 10), "result[0, 1] is"),
        (lambda a: a.astype("f4"), np.copy, "in float32 against float64"),
        (lambda a: frame(a).rename(columns={"x": "z"}), frame, "there is result['z']"),
        (lambda a: frame(a).x.set_axis(range(1000, 0, -1)), lambda a: frame(a).x, "2 arrays or values, expected 1"),
        (lambda a: np.ma.masked_less(a, 0), lambda a: np.ma.masked_greater(a, 0), "elements wrong"),
        (lambda a: b"abc", lambda a: b"abd", "result[2] is 99"),
        (lambda a: "1.0", lambda a: 1.0, "result is 1.0"),
    ],
)
def test_a_difference_is_named(function, reference, expected):
    assert expected in complaint(function, reference, values())


def test_work_in_place_on_what_is_done_already_passes():
    assert complaint(lambda a: a.sort(), np.sort, np.arange(9)) is None


def test_an_output_argument_is_held_against_what_the_reference_returns():
    def arguments():
        return values(), values(seed=1), np.zeros(1000)

    assert complaint(lambda a, b, c: c.__setitem__(..., a + b), lambda a, b, c: a + b, *arguments()) is None
    assert "argument 2" in complaint(lambda a, b, c: None, lambda a, b, c: a + b, *arguments())


@pytest.mark.parametrize("count", [100, 10_000, 1_000_000])
def test_an_output_that_is_left_unwritten_does_not_inherit_the_answer(count):
    def all_but_the_tail(a):
        out = np.empty_like(a)
        np.add(a[:-3], 1, out=out[:-3])
        return out

    for _ in range(3):  # so that the allocator has such blocks to hand out
        assert "3 of" in complaint(all_but_the_tail, lambda a: a + 1, values(count))


def test_rounding_passes_where_terms_cancel_and_a_lost_term_does_not():
    a, b = values(200 * 3000, "f4").reshape(200, -1), values(3000 * 50, "f4", 1).reshape(-1, 50)
    exact = lambda a, b: a.astype("f8") @ b  # noqa: E731
    assert complaint(np.matmul, exact, a, b) is None
    assert complaint(lambda a, b: a[:, 1:] @ b[1:], exact, a, b)
    assert complaint(lambda a: float(np.cumsum(a)[-1]), lambda a: a.sum(dtype="f8"), values(100_000, "f4")) is None


def test_a_tolerance_can_be_given():
    assert complaint(lambda a: a * 1.001, np.copy, values(), rtol=0.01) is None
    assert complaint(lambda a: a + 1e-3, np.copy, values(), atol=1e-2) is None
    assert complaint(lambda a: a + 1e-1, np.copy, values(), atol=1e-2)


def test_everything_within_an_argument_is_put_back_in_place():
    inner, view = [3, 1, 2], np.arange(10.0)[::2]
    box = Box({"list": inner, "view": view, "set": {1}, "bytes": bytearray(b"ab")})
    box.values["itself"] = box

    def spoil(box):
        box.values["list"].sort()
        box.values["view"][:] = -1
        box.values["set"].clear()
        box.values["bytes"] += b"c"
        box.values = None

    assert complaint(spoil, spoil, box) is None
    assert box.values["list"] is inner and box.values["view"] is view
    assert (inner, list(view), box.values["set"], box.values["bytes"]) == ([3, 1, 2], [0, 2, 4, 6, 8], {1}, b"ab")
