/* A MEX function: [time_us, low_us, high_us] = task_time("dgemm", "cuda0", [960 960 960])
 * The models are read at the first call, and again after `clear task_time`. */

#include <mex.h>
#include <perfcal/perfcal.h>

static perfcal_models* models;

static void close_models(void) {
    perfcal_close(models);
    models = NULL;
}

/* An error does not return, and the host frees what mxArrayToString gave. */
static void require(int holds, const char* message) {
    if (!holds) mexErrMsgIdAndTxt("perfcal:error", "%s", message);
}

static void check(perfcal_status status) {
    require(status <= PERFCAL_STALE, perfcal_last_error());
}

/* NOLINTNEXTLINE(readability-identifier-naming) */
void mexFunction(int nlhs, mxArray* plhs[], int nrhs, const mxArray* prhs[]) {
    require(nlhs <= 3 && nrhs == 3 && mxIsChar(prhs[0]) && mxIsChar(prhs[1]) && mxIsDouble(prhs[2]) &&
                !mxIsComplex(prhs[2]) && !mxIsSparse(prhs[2]),
            "usage: [time_us, low_us, high_us] = task_time(codelet, device, sizes)");
    int64_t sizes[PERFCAL_MAX_SIZES];
    const size_t count = mxGetNumberOfElements(prhs[2]);
    require(count <= PERFCAL_MAX_SIZES, "there are too many sizes");
    for (size_t i = 0; i < count; ++i) {
        const double size = mxGetPr(prhs[2])[i];
        require(size >= 1 && size <= 0x1p53 && size == (double)(int64_t)size,
                "sizes are whole numbers from 1");
        sizes[i] = (int64_t)size;
    }

    if (!models) {
        check(perfcal_open(NULL, &models));
        mexAtExit(close_models);
    }
    const perfcal_model* model = NULL;
    perfcal_estimate estimate;
    check(perfcal_find(models, mxArrayToString(prhs[0]), mxArrayToString(prhs[1]), &model));
    check(perfcal_predict(model, sizes, count, &estimate));

    const double results[] = {estimate.time_us, estimate.low_us, estimate.high_us};
    for (int i = 0; i == 0 || i < nlhs; ++i) plhs[i] = mxCreateDoubleScalar(results[i]);
}
