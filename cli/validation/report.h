#pragma once

#include "cli/gaps.h"
#include "cli/measuring/session.h"
#include "models/validation.h"
#include "sched/snapshot.h"

namespace perfcal {

/// One model under test.
struct ModelTest {
    const VariantModel* model = nullptr;
    const Series* series = nullptr;
    std::vector<Check> checks;
    std::vector<Sizes> anchors;  ///< measured again beside the fresh sizes, and not scored
    Drift drift = Drift::none;

    const SeriesRecord& record() const { return model->pool.record(); }
};

/// Of the tests that ran. It returns the gaps' status.
ExitStatus report_validation(const Session& session, const std::vector<ModelTest>& tests, const Gaps& gaps);

}  // namespace perfcal
