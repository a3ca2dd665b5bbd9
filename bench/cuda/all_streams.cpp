#include "bench/cuda/all_streams.h"

namespace perfcal::cuda {
namespace {

// A join takes a few microseconds even if no other stream has work, and that is not the task's.
constexpr double longest_idle_join_us = 10;

// By name, since the headers before CUDA 12.5 lack them.
constexpr const char* record_for_context = "cuCtxRecordEvent";
constexpr const char* wait_for_context = "cuCtxWaitEvent";

void call_on_context(const char* name, const Context& context, CUevent event) {
    check(reinterpret_cast<CUresult (*)(CUcontext, CUevent)>(driver_symbol(name))(context.handle, event),
          name);
}

}  // namespace

bool AllStreams::is_available() {
    return optional_driver_symbol(record_for_context) != nullptr;
}

AllStreams::AllStreams(const Context& context) : context_(context) {
    CUDA_CALL(cuEventCreate, &everything_, CU_EVENT_DISABLE_TIMING);
    CUDA_CALL(cuEventCreate, &joined_, CU_EVENT_DEFAULT);
}

void AllStreams::start_after(CUevent start) {
    call_on_context(wait_for_context, context_, start);
}

void AllStreams::join(CUstream stream) {
    call_on_context(record_for_context, context_, everything_);
    CUDA_CALL(cuStreamWaitEvent, stream, everything_, CU_EVENT_WAIT_DEFAULT);
    CUDA_CALL(cuEventRecord, joined_, stream);
}

double AllStreams::overhang_us(CUevent stop) const {
    const double later_us = microseconds_between(stop, joined_);
    return later_us > longest_idle_join_us ? later_us : 0;
}

}  // namespace perfcal::cuda
