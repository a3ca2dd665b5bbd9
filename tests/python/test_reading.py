import json
import xml.etree.ElementTree as xml

import numpy as np
import pytest

import perfcal


@pytest.fixture
def db(command, tmp_path):
    rows = [f"blur,{device},{m},{n},{start + rate * m * n}" for m in (8, 64, 512) for n in (8, 32, 128, 512)
            for device, start, rate in (("cpu", 1, 1e-2), ("cpu-all", 40, 1e-3))]  # fmt: skip
    rows += [f"'=NA,cpu,,{n},{n}" for n in (1, 2, 4)]
    (tmp_path / "times.csv").write_text("\n".join(["codelet,device,m,n,time_us", *rows]))
    assert command("import", "times.csv", "--label", "mine").returncode == 0
    return perfcal.open(tmp_path / "perfcal.db")


def test_arrays_of_sizes_give_what_the_command_does(db, command):
    model = db.model("blur", "cpu")
    many = model.predict(n=np.array([[8], [100], [9000]]), m=[64.0, 99.6])
    assert many.time_us.shape == (3, 2)
    assert list(many.basis[:, 0]) == ["measured", "interpolated", "extrapolated"]
    expected = json.loads(command("predict", "blur", "m=100", "n=100", "--device", "cpu", "--json").stdout)
    for name in ("time_us", "low_us", "high_us", "basis"):
        assert getattr(many, name)[1, 1] == getattr(model.predict(m=100, n=100), name)
        assert getattr(many, name)[1, 1] == expected["predictions"][0][name]
    assert model.predict(m=[], n=1).time_us.size == 0


def test_mistakes_say_what_is_wrong(db, tmp_path):
    model = db.model("blur", "cpu")
    with pytest.raises(TypeError, match="takes m, n, not n"):
        model.predict(n=1)
    for size in (0, float("nan"), [1, -1], [2.0, np.nan], 1e300):
        with pytest.raises(ValueError, match="from 1"):
            model.predict(m=1, n=size)
    with pytest.raises(perfcal.Error, match="on cpu, cpu-all; name one"):
        db.model("blur")
    with pytest.raises(perfcal.NoModel):
        db.model("blur", "cuda0")
    with pytest.raises(perfcal.Error, match="did you mean 'blur'"):
        db.measurements("blurr")
    with pytest.raises(perfcal.Error, match="times.csv"):
        perfcal.open(tmp_path / "times.csv").runs()


def test_placement_weighs_the_queues(db):
    assert [db.place("blur", m=size, n=size).device for size in (8, 512)] == ["cpu", "cpu-all"]
    assert db.place("blur", m=8, n=8, queue_us={"cpu": 1000}).candidates[0]["queue_us"] == 1000


def test_frames_have_a_column_for_each_size_and_keep_text_as_it_is(db):
    frame = db.measurements("blur", "cpu")
    assert len(frame) == 12
    assert frame.time_us.to_numpy() == pytest.approx(1 + 1e-2 * frame.m.to_numpy() * frame.n.to_numpy())
    assert set(frame.verification) == {"none"} and set(frame.doubts) == {""}
    assert set(db.measurements().codelet) == {"blur", "=NA"}
    assert list(db.runs().label) == ["mine"]


def test_samples_are_those_behind_the_measurements(command):
    assert command("calibrate", "triad", "--device", "cpu", "--budget", "1s").returncode == 0
    samples, measurements = perfcal.open().samples("triad"), perfcal.open().measurements("triad")
    assert len(samples) > len(measurements)
    both = measurements.join(samples.groupby(["variant", "n"]).time_us.agg(["min", "max"]), on=["variant", "n"])
    assert both.time_us.between(both["min"] * 0.999, both["max"] * 1.001).all()
    command("export", "csv", "--samples", "-o", "samples.csv")
    assert json.loads(command("import", "samples.csv", "--db", "other.db", "--json").stdout)["imported"] == len(samples)


def test_an_absent_database_is_empty_and_is_not_made(tmp_path):
    assert len(perfcal.open().runs()) == len(perfcal.open().measurements()) == 0
    assert list(tmp_path.iterdir()) == []


def test_a_model_draws_itself(db):
    model = db.model("blur", "cpu")
    picture = xml.fromstring(model._repr_svg_())
    assert len(picture.findall(".//{*}use")) == 12
    assert model._repr_html_().startswith('<img src="data:image/svg+xml;base64,')
