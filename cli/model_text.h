#pragma once

#include "cli/output.h"
#include "sched/model_store.h"

namespace perfcal {

// How commands describe models.

/// 0.0123 is "1.2%".
std::string percent(double share);

/// Its median cross-validated error; "-" if it has too few points for one.
std::string error_text(const Contender& contender);

/// The choice, its formula and error, the other families, and any breakpoints and outliers.
void print_report(const ModelReport& report, const CodeletInfo& codelet);

Json report_json(const ModelReport& report, const CodeletInfo& codelet);
Json estimate_json(const Estimate& estimate);

/// One line, or one object, for each.
void print_fitted(const std::vector<FittedModel>& models);
Json fitted_json(const std::vector<FittedModel>& models);

}  // namespace perfcal
