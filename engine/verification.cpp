#include "engine/verification.h"

namespace perfcal::engine {

bool runs_reference(const Sweep::Plan& plan, const ReferenceLimit& limit, double reference_s) {
    return reference_s <= (plan.has_cheap_check ? limit.with_check_s : limit.without_check_s);
}

ReferenceLimit for_cell_as_before(Verification before) {
    return {.with_check_s = before == Verification::full ? INFINITY : 0};
}

ReferenceLimit for_known_size(Verification before) {
    return {.without_check_s = before == Verification::full ? INFINITY : 0};
}

ReferenceLimit for_model(const Sweep& sweep, const CellContext& context) {
    constexpr size_t first_sizes = 3;  // which are all that a very short budget gives
    constexpr double modest = 3;       // times the rest of the cell
    constexpr double quick_s = 2;
    const auto [series_s, rest_s, limit_s, worthwhile_s, longest_s, is_brief] = context;
    if (sweep.measured_count() < first_sizes) return {limit_s, limit_s};
    // Guard zones alone are a weak check, so without a better one the reference may cost much more.
    // One that is quick even at the top of the range is never left out: the size is measured with it, or not
    // at all.
    const bool is_quick = longest_s <= std::min(3 * series_s, quick_s);
    return {
        std::min(is_brief ? rest_s / 10 : series_s / 10, limit_s),
        is_quick ? std::max(quick_s, limit_s) : std::min(std::max(modest * rest_s, worthwhile_s), limit_s)};
}

Cell chosen_cell(const Series& series, const Sizes& sizes) {
    constexpr ReferenceLimit for_chosen_size{3};
    constexpr double plain_loop_flop_per_s = 1e9;
    const double reference_s = series.record().codelet.flops_at(sizes) / plain_loop_flop_per_s;
    return {.sizes = sizes, .with_reference = runs_reference(series.plan, for_chosen_size, reference_s)};
}

std::optional<Series::SizeClass> class_to_widen(const Series& series, const Sizes& sizes, bool is_timed,
                                                double seconds) {
    constexpr double longest_s = 0.02;  // but for the first size and the pins
    const bool is_pinned = series.plan.is_pin(sizes);
    // A size that was named, or chosen for its remainder, stands for itself. Any other stands for those of
    // its remainder by four within a factor of four, as kernels change their method with both.
    const bool is_chosen = !is_timed || is_pinned || std::ranges::count(series.plan.fixed_sizes, sizes) != 0;
    const Series::SizeClass own(
        series.record().tuning.at(sizes),
        is_chosen ? sizes : Sizes{0, std::ilogb(volume(sizes)) / 2, sizes.back() % 4});
    const bool is_affordable = series.is_untried() || is_pinned || seconds <= longest_s;
    return is_affordable && !series.widened.contains(own) ? std::optional(own) : std::nullopt;
}

}  // namespace perfcal::engine
