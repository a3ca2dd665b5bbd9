"""The installed tree, after a move, and the hosts that load its library."""

import re
import sys

import pytest


@pytest.fixture
def examples(prefix):
    return prefix / "share/doc/perfcal/examples"


@pytest.fixture
def stored(shell):
    """`blur` takes n/100 us on the CPU."""
    shell.import_times([("blur", "cpu", 1, 1000 << i, 10 << i) for i in range(8)], "--label", "my label")
    return shell


def test_it_calibrates_and_programs_build_against_it(shell, prefix, checkout):
    del shell.environment["LD_LIBRARY_PATH"]
    shell.run(checkout / "tests/install/use-installed", prefix, "triad", "dsyrk", "--device", "cpu", "--budget", "4s")


def test_nothing_names_the_checkout_or_the_first_prefix(prefix, checkout, build):
    files = [path for path in prefix.rglob("*") if path.is_file()]
    assert len(files) > 100
    for folder in (checkout, build, prefix.parent):
        named = re.compile(rb"(?<![\w./])" + re.escape(bytes(folder)) + rb"[/:\0]")
        assert [path for path in files if named.search(path.read_bytes())] == []


def test_the_library_has_a_version_and_exports_only_its_api(shell, prefix):
    library = next(prefix.rglob("libperfcal.so"))
    assert "[libperfcal.so.1]" in shell.run("readelf", "--dynamic", library)
    exported = re.findall(r" [TDBW] (\w+)", shell.run("nm", "--dynamic", "--defined-only", library))
    declared = re.findall(r"^\w[\w *]* (perfcal_\w+)\(", (prefix / "include/perfcal/perfcal.h").read_text(), re.M)
    assert sorted(exported) == sorted(declared)


def test_the_man_page_has_every_command_and_flag(shell, prefix):
    page = shell.run("man", "--warnings", "--local-file", prefix / "share/man/man1/perfcal.1")
    for command in shell.run("perfcal", "--complete", "").split():
        assert f"perfcal {command}" in page
        for flag in shell.run("perfcal", "--complete", command, "--").split():
            assert flag in page


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("cal", ["calibrate"]),
        ("export s", ["starpu", "svg"]),
        ("predict --var", ["--variant"]),
        ("show --cache ''", ["cold", "warm"]),
        ("predict --device cpu bl", ["blackscholes", "blur"]),
        ("compare m", ["my\\ label"]),
        ("import ''", []),
        ("calibrate --cache = c", ["cold"]),
        ("compare old 'my\\ l'", ["my\\ label"]),
        ("predict blur bl", []),
    ],
)
def test_bash_completes(stored, prefix, words, offered):
    script = f"""source "$0"; COMP_WORDS=(perfcal {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
                 _perfcal perfcal; for word in "${{COMPREPLY[@]}}"; do echo "$word"; done"""
    output = stored.run("bash", "-c", script, prefix / "share/bash-completion/completions/perfcal")
    assert output.splitlines() == offered


def test_python_predicts_and_outlives_bad_calls(stored, examples):
    stored.environment["PYTHONPATH"] = str(examples / "python")
    program = """
import predict, pytest
with pytest.raises(predict.PerfcalError, match="does not exist"):
    predict.Models("none.db")
models = predict.Models()
for call in ("sharpen", "cpu", [1]), ("blur", "cuda0", [1]), ("blur", "cpu", []), ("blur", "cpu", [1, 2]), \\
            ("blur", "cpu", [-1]), ("blur", "cpu", [2**64 + 5]):
    with pytest.raises(predict.PerfcalError, match="."):
        models.predict(*call)
print(models.predict("blur", "cpu", [3000]).time_us)
models.close()
with pytest.raises(predict.PerfcalError):
    models.predict("blur", "cpu", [3000])
"""
    assert float(stored.run(sys.executable, "-B", "-c", program)) == pytest.approx(30, rel=0.01)
    assert "no model on cuda0" in stored.run(examples / "python/predict.py", "blur", "cuda0", "1", status=1)


def test_octave_predicts_and_outlives_bad_calls(stored, examples):
    flags = stored.run("pkg-config", "--cflags", "--libs", "perfcal").split()
    stored.run("mkoctfile", "--mex", examples / "octave/task_time.c", *flags)
    program = """
        bad = {{}, {"blur"}, {1, 2, 3}, {"%s%n", "cpu", 1}, {"blur", "cuda0", 1}, {"blur", "cpu", []}, ...
               {"blur", "cpu", 1:5}, {"blur", "cpu", NaN}, {"blur", "cpu", 1.5}, {"blur", "cpu", "n"}};
        for call = bad
            try task_time(call{1}{:}); catch problem; disp(problem.identifier); end
        end
        clear task_time
        [time_us, low_us, high_us] = task_time("blur", "cpu", 3000);
        assert(low_us <= time_us && time_us <= high_us);
        disp(time_us);
    """
    *errors, time_us = stored.run("octave-cli", "--no-init-file", "--no-history", "--eval", program).split()
    assert errors == ["perfcal:error"] * 10
    assert float(time_us) == pytest.approx(30, rel=0.01)
