#pragma once

#include "cli/output.h"
#include "sched/model_store.h"

namespace perfcal {

// How commands describe models.

/// 0.0123 is "1.2%".
std::string percent(double share);

/// The short name of each tag.
std::vector<std::string> doubt_names(uint8_t tags);

/// Its median cross-validated error; "-" if it has too few points for one.
std::string error_text(const Contender& contender);

/// The choice, its formula and error, the other families, and any breakpoints and outliers.
void print_report(const ModelReport& report, const CodeletInfo& codelet);

Json report_json(const ModelReport& report, const CodeletInfo& codelet);
Json estimate_json(const Estimate& estimate);

/// With none, an empty object and an empty text.
Json energy_json(const std::optional<Energy>& energy);
std::string energy_text(const std::optional<Energy>& energy);

/// One line, or one object, for each.
void print_fitted(const std::vector<FittedModel>& models);
Json fitted_json(const std::vector<FittedModel>& models);

}  // namespace perfcal
