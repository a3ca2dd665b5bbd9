// Stands in for libcuda's streams and events. Copies and launches are done at once, so a stream is busy only
// for as long as a test says.

#include "tests/stand_ins/driver_state.h"

using namespace stand_in;

namespace {

using Moment = std::chrono::steady_clock::time_point;

Moment end_of(CUstream stream) {
    require_current(stream);
    return std::max(std::chrono::steady_clock::now(), current_context()->busy_until[stream]);
}

Moment end_of_all(CUcontext context) {
    Moment end = std::chrono::steady_clock::now();
    for (const auto& [stream, own_end] : context->busy_until) end = std::max(end, own_end);
    return end;
}

void spin_until(Moment end) {
    leave_trace(current);
    while (std::chrono::steady_clock::now() < end) continue;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): cuda.h's
extern "C" {

/// Queues work that takes so long.
CUresult stand_in_occupy(CUstream stream, int microseconds) {
    return call(__func__, [&] {
        current_context()->busy_until[stream] = end_of(stream) + std::chrono::microseconds(microseconds);
    });
}

CUresult cuStreamCreate(CUstream* stream, unsigned /*flags*/) {
    return call(__func__, [&] { *stream = new CUstream_st{current_context()}; });
}

CUresult cuStreamSynchronize(CUstream stream) {
    return call(__func__, [&] { spin_until(end_of(stream)); });
}

CUresult cuCtxSynchronize() {
    return call(__func__, [&] { spin_until(end_of_all(current_context())); });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned /*flags*/) {
    return call(__func__,
                [&] { current_context()->busy_until[stream] = std::max(end_of(stream), event->time); });
}

CUresult cuCtxWaitEvent(CUcontext context, CUevent event) {
    return call(__func__, [&] {
        for (auto& [stream, end] : context->busy_until) end = std::max(end, event->time);
    });
}

CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
    return call(__func__, [&] { *event = new CUevent_st{current_context()}; });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    return call(__func__, [&] {
        require_current(event);
        event->time = end_of(stream);
    });
}

CUresult cuCtxRecordEvent(CUcontext context, CUevent event) {
    return call(__func__, [&] {
        require(event->context == context, CUDA_ERROR_INVALID_HANDLE, "the event is another context's");
        event->time = end_of_all(context);
    });
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent stop) {
    return call(__func__, [&] {
        require_current(start);
        require(stop->time <= std::chrono::steady_clock::now(), CUDA_ERROR_NOT_READY,
                "it has not been reached");
        *milliseconds = std::chrono::duration<float, std::milli>(stop->time - start->time).count();
    });
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
