#include "engine/health/failures.h"

#include "models/health/rates.h"

namespace perfcal::engine {

HealthCheck judge_failure(HealthCheck check, const Failure& failure, const std::string& description) {
    check.cause = description;
    if (!is_fault(failure.outcome)) {
        check.cause = "unsupported: " + failure.cause;
    } else if (failure.is_misfit || failure.phase == Phase::compile || failure.phase == Phase::reference) {
        check.was_prevented = true;
        check.next_step =
            "repair the compiler, the library or the manifest that this names, and run it again";
    } else {
        check.status = CheckStatus::failed;
        check.next_step = failure.outcome == Outcome::wrong_result
                              ? "the hardware, its driver or a library corrupts data: keep jobs off it, and "
                                "see `perfcal repro`"
                              : "the hardware or its driver is at fault: look for it in the OS kernel's log, "
                                "and see `perfcal repro`";
    }
    return check;
}

HealthCheck judge_skip(HealthCheck check, const Skipped& skipped) {
    if (skipped.is_busy) return prevented_by_others(std::move(check));
    check.was_prevented = true;
    check.cause = "it could not run: " + skipped.reason;
    check.next_step = "see what else holds the device's memory, and run it again";
    return check;
}

HealthCheck not_reached(HealthCheck check) {
    check.was_prevented = true;
    check.cause = "the run did not reach this check";
    check.next_step = "if nothing else is wrong, give a longer --budget";
    return check;
}

}  // namespace perfcal::engine
