#pragma once

#include "engine/series.h"

namespace perfcal::engine {

// How a cell's results are checked. The reference runs if it is within its limit. Else the codelet's own
// check stands in or, if it has none, only the guard zones are checked.

/// The most seconds that the reference may take, for a codelet that has a check and for one that has not.
struct ReferenceLimit {
    double with_check_s = 0;
    double without_check_s = INFINITY;
};

/// A `reference_s` that is not known fits only an infinite limit.
bool runs_reference(const Sweep::Plan& plan, const ReferenceLimit& limit, double reference_s = INFINITY);

/// A check always stands in: a spot check must be quick, and the model's own run has verified its size.
inline constexpr ReferenceLimit for_spot_check{};

/// Short, since a qualification runs the reference again in every process.
inline constexpr ReferenceLimit for_new_qualified_cell{0.02};

/// The reference only if the earlier run had it, since times are comparable only after the same work.
ReferenceLimit for_cell_as_before(Verification before);

/// No stronger than a check, or than what the size had before, here or on an identical card.
ReferenceLimit for_known_size(Verification before);

/// What a calibration knows of a cell, beside its reference.
struct CellContext {
    double series_s = 0;      ///< its series' part of the budget
    double rest_s = 0;        ///< of the cell
    double limit_s = 0;       ///< beyond which the reference might be taken for a hang, or outlast the budget
    double worthwhile_s = 0;  ///< what seeing its values is worth, at the price of time
    double longest_s = 0;     ///< that the reference is expected to take, at the top of the range
    bool is_brief = false;    ///< one of very many
};
ReferenceLimit for_model(const Sweep& sweep, const CellContext& context);

/// At sizes that the user, a search or a failure chose, of whose cost nothing may be known.
Cell chosen_cell(const Series& series, const Sizes& sizes);

/// Whether a cell that passed with the reference is checked again with wide integers, which takes about
/// `seconds`; and if so, the sizes that it then stands for.
std::optional<Series::SizeClass> class_to_widen(const Series& series, const Sizes& sizes, bool is_timed,
                                                double seconds);

}  // namespace perfcal::engine
