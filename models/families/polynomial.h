#pragma once

#include "models/families/regression.h"
#include "models/table/terms.h"

namespace perfcal {

/// A multiple regression on products of powers of the sizes. No term is negative, so neither is any time.
class Polynomial : public SimpleRegression {
public:
    explicit Polynomial(const Observations& observations);

    double log_time(const Location& at) const override { return std::log(sum_at(terms_, at)); }
    std::string formula(const SizeNames& names) const override;

    const std::vector<Term>& terms() const { return terms_; }

private:
    std::vector<Term> terms_;
};

}  // namespace perfcal
