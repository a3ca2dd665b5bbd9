#include "cli/results/results.h"
#include "core/json.h"
#include "serve/query/compared_sides.h"

namespace perfcal {

ExitStatus run_compare(const CommonOptions& common, const CompareOptions& options, const Delivery& delivery) {
    check_delivery(common, delivery);
    return deliver_comparison(common, delivery, ComparedSides(common, options).comparison, {});
}

}  // namespace perfcal
