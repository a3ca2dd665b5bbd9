#include "models/families/regression.h"

#include <fmt/format.h>

#include "core/text.h"

namespace perfcal {

std::string power_of_volume(const SizeNames& names, double exponent) {
    std::string product = join(names, "*");
    const std::string power = fmt::format("{:.3g}", exponent);
    if (power == "1") return product;
    return (names.size() > 1 ? "(" + product + ")" : product) + "^" + power;
}

}  // namespace perfcal
