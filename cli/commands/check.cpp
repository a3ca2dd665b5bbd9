#include <ctime>

#include "cli/results/results.h"
#include "core/json.h"
#include "core/text.h"
#include "host/machine.h"
#include "report/health.h"

namespace perfcal {

ExitStatus run_check(const CommonOptions& common, const CalibrateOptions& measuring,
                     const CheckOptions& options) {
    check_delivery(common, options.delivery);
    Measuring measurer(common, measuring);
    const engine::HealthRun run = engine::check(measuring, options, measurer.context);
    if (run.is_redundant) return ExitStatus::ok;  // the rank that checked this node gives its verdict
    const Health health = run.health();
    deliver(common, options.delivery, [&](OutputFormat format) {
        if (format == OutputFormat::junit) return checks_junit(host_name(), health, run.checks);
        if (format == OutputFormat::prometheus)
            return checks_prometheus(health, run.checks, std::time(nullptr));
        if (format == OutputFormat::text) {
            return checks_text(run.checks, run.inventory) +
                   printable(fmt::format("\n{} is {}. {} {:.0f} s{}.\n", host_name(),
                                         describe_health(health, run.checks),
                                         run.was_interrupted ? "Interrupted after" : "Took", run.seconds,
                                         run.run_id ? "; stored in " + run.database_path.string() : ""));
        }
        Json object{{"verdict", health}, {"host", host_name()}, {"checks", checks_json(run.checks)}};
        object.update(run_json(run, measuring));
        return json_text(object, 2) + "\n";
    });
    if (health == Health::healthy) return ExitStatus::ok;
    return health == Health::incomplete ? ExitStatus::incomplete : ExitStatus::finding;
}

}  // namespace perfcal
