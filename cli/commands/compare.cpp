#include "cli/comparison/compared_sides.h"
#include "cli/comparison/delivery.h"
#include "core/json.h"

namespace perfcal {

ExitStatus run_compare(const CommonOptions& common, const CompareOptions& options) {
    check_delivery(common, options.delivery);
    return deliver_comparison(common, options.delivery, ComparedSides(common, options).comparison, {});
}

}  // namespace perfcal
