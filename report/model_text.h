#pragma once

#include "report/wording.h"
#include "serve/model_store.h"
#include "serve/serving.h"

namespace perfcal {

// How commands describe models.

/// 0 where the manifest does not give the work.
struct Rates {
    double gb_per_s = 0;
    double gflop_per_s = 0;
};
Rates rates_at(const CodeletInfo& codelet, const Sizes& sizes, double time_us);

/// The one of those that a codelet is best known by.
class Rate {
public:
    explicit Rate(const CodeletInfo& codelet);

    bool is_known() const { return counts_flops_ || !codelet_.bytes.empty(); }
    const char* unit() const { return counts_flops_ ? "GFlop/s" : "GB/s"; }
    double at(const Sizes& sizes, double time_us) const;

    /// With its unit; empty if it is not known.
    std::string describe(const Sizes& sizes, double time_us) const;

private:
    const CodeletInfo& codelet_;
    bool counts_flops_ = false;
};

/// "Times on the host clock (launch included), warm cache."
std::string describe(const Conditions& conditions);

/// The short name of each tag.
std::vector<std::string> doubt_names(uint8_t tags);

/// Its median cross-validated error; "-" if it has too few points for one.
std::string error_text(const FamilyFit& contender);

Json report_json(const ModelReport& report, const CodeletInfo& codelet);
Json estimate_json(const Estimate& estimate);

/// With none, an empty object and an empty text.
Json energy_json(const std::optional<Energy>& energy);
std::string energy_text(const std::optional<Energy>& energy);

Json fitted_json(const std::vector<FittedModel>& models);

}  // namespace perfcal
