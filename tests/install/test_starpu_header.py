"""perfcal/starpu.h under real StarPU, with two of PoCL's devices."""

import pytest

PROGRAM = """#include <perfcal/starpu.h>
int main(void) {
    static perfcal_starpu_model model;
    static struct starpu_codelet codelet;
    perfcal_models* models;
    if (starpu_init(NULL) || perfcal_open(NULL, &models)) return 1;
    perfcal_starpu_attach(&model, models, "triad", &codelet, perfcal_starpu_length);
    for (int i = 0; i < 2; ++i) {
        const char* id = "none";
        const char* ids[] = {"opencl0", "opencl1"};
        for (int j = 0; j < 2; ++j) {
            const perfcal_model* by_id;
            perfcal_find_loaded(models, "triad", ids[j], &by_id);
            if (by_id && by_id == model.opencl[i]) id = ids[j];
        }
        puts(id);
    }
    starpu_shutdown();
}
"""


@pytest.fixture
def models_of_workers(shell):
    (shell.folder / "workers.c").write_text(PROGRAM)
    flags = "pkg-config --cflags --libs perfcal"
    shell.run("sh", "-c", f"cc workers.c -o workers $({flags} starpu-1.4 || {flags} starpu-1.3)")
    shell.environment |= {
        "OCL_ICD_VENDORS": "pocl.icd",
        "STARPU_PERF_MODEL_DIR": str(shell.folder),
        "STARPU_OPENCL_ON_CPUS": "1",
        "STARPU_NOPENCL": "2",
        "STARPU_NCPU": "0",
    }

    def run(devices):
        shell.environment["POCL_DEVICES"] = devices
        return shell.run("./workers").split()

    return run


def calibrate(shell, devices, device):
    shell.environment["POCL_DEVICES"] = devices
    shell.run("perfcal", "calibrate", "triad", "--device", device, "--budget", "3s")


def test_a_device_with_no_model_does_not_take_its_twins(shell, models_of_workers):
    calibrate(shell, "pthread pthread", "opencl1")
    assert models_of_workers("pthread pthread") == ["none", "opencl1"]


def test_a_model_follows_its_device_when_the_ids_move(shell, models_of_workers):
    calibrate(shell, "pthread", "opencl0")
    assert models_of_workers("basic pthread") == ["none", "opencl0"]


def test_imported_times_keep_their_number(shell, models_of_workers):
    shell.import_times([("triad", "opencl1", 1, n, n) for n in (100, 1000, 10000)])
    assert models_of_workers("basic pthread") == ["none", "opencl1"]
