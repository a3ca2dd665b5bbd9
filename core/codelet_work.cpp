// The parts of `CodeletInfo` that evaluate expressions, apart so that libperfcal links no parser.

#include <cmath>
#include <map>

#include "core/codelet_info.h"
#include "core/expression.h"

namespace perfcal {
namespace {

double evaluate(const CodeletInfo& codelet, const std::string& text, Arithmetic arithmetic,
                const Sizes& sizes) {
    if (text.empty()) return 0;
    const std::vector<double> values(sizes.begin(), sizes.end());
    // Parsing takes a thousand times as long as evaluating.
    thread_local std::map<std::tuple<std::string, std::vector<std::string>, Arithmetic>, Expression> parsed;
    const std::vector<std::string> names = codelet.size_names();
    const double result =
        parsed.try_emplace({text, names, arithmetic}, text, names, arithmetic).first->second.evaluate(values);
    return std::isfinite(result) && result > 0 ? result : 0;
}

}  // namespace

double CodeletInfo::flops_at(const Sizes& values) const {
    return evaluate(*this, flops, Arithmetic::real, values);
}

double CodeletInfo::bytes_at(const Sizes& values) const {
    return evaluate(*this, bytes, Arithmetic::real, values);
}

double CodeletInfo::bytes_of(const BufferInfo& buffer, const Sizes& values) const {
    return evaluate(*this, buffer.bytes, Arithmetic::integer, values);
}

double CodeletInfo::memory_at(const Sizes& values) const {
    if (buffers.empty()) return bytes_at(values);
    double total = 0;
    for (const auto& buffer : buffers) total += bytes_of(buffer, values);
    return total;
}

}  // namespace perfcal
