#pragma once

#include "cli/measuring/session.h"
#include "models/validation.h"
#include "serve/query/gaps.h"
#include "serve/snapshot.h"

namespace perfcal {

/// One model under test.
struct ModelTest {
    const VariantModel* model = nullptr;
    const Series* series = nullptr;
    Validation validation;

    const SeriesRecord& record() const { return model->pool.record(); }
    bool holds() const { return validation.validity == Validity::holds && !series->results.failure; }
};

/// Of the tests that ran. It returns the gaps' status.
ExitStatus report_validation(const Session& session, const std::vector<ModelTest>& tests, const Gaps& gaps);

}  // namespace perfcal
