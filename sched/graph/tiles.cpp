#include "sched/graph/tiles.h"

#include <algorithm>
#include <set>
#include <sstream>

#include "core/error.h"
#include "core/text.h"
#include "core/units.h"

namespace perfcal {
namespace {

constexpr int64_t most_tiles_a_side = 64;  // 45,760 tasks in a Cholesky
constexpr size_t enough_divisors = 5;
constexpr double least_growth = 1.08;

/// Those that divide the matrix; if they are few, also the tightest for each number of tiles.
std::vector<int64_t> tiles_worth_trying(int64_t n, const std::vector<int64_t>& allowed) {
    std::set<int64_t> exact;
    std::set<int64_t> padded;
    for (int64_t count = 1; count <= most_tiles_a_side; ++count) {
        const auto tile = std::ranges::lower_bound(allowed, (n + count - 1) / count);
        if (tile != allowed.end()) (n % *tile == 0 ? exact : padded).insert(*tile);
    }
    if (exact.size() < enough_divisors) {
        double least = 0;
        for (const int64_t tile : padded) {
            if (static_cast<double>(tile) < least) continue;
            exact.insert(tile);
            least = least_growth * static_cast<double>(tile);
        }
    }
    if (exact.empty()) return {allowed.back()};
    return {exact.begin(), exact.end()};
}

}  // namespace

Tiling choose_tiling(const Application& application, const std::vector<std::string>& words) {
    if (application.sizes.size() != 1)
        throw Error("{}: to be planned, a mapping must have one size, its tile", application.path.string());
    const Application::Size& size = application.sizes[0];
    Tiling tiling;
    std::set<int64_t> named;
    for (const auto& word : words) {
        const size_t equals = word.find('=');
        const std::string name = equals == std::string::npos ? "" : trim(word.substr(0, equals));
        if (same_but_for_case(name, "n")) {
            tiling.n = parse_size(word.substr(equals + 1));
        } else if (same_but_for_case(name, size.name) || same_but_for_case(name, "tile")) {
            std::istringstream values(word.substr(equals + 1));
            for (std::string value; std::getline(values, value, ',');) named.insert(parse_size(value));
        } else {
            throw Error("'{}' is not understood; write n=23040, and perhaps tile=960,1440", word);
        }
    }
    if (tiling.n == 0) throw Error("give the matrix's side, such as n=23040");
    tiling.tiles =
        named.empty() ? tiles_worth_trying(tiling.n, size.values) : std::vector(named.begin(), named.end());
    return tiling;
}

}  // namespace perfcal
