#pragma once

#include "cli/output.h"
#include "report/model_text.h"

namespace perfcal {

/// The choice, its formula and error, the other families, and any breakpoints and outliers.
void print_report(const ModelReport& report, const CodeletInfo& codelet);

/// One line for each.
void print_fitted(const std::vector<FittedModel>& models);

}  // namespace perfcal
