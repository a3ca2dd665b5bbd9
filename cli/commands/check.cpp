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
    const auto as_json = [&](const Json& verdict) {
        Json object{{"verdict", verdict}, {"host", host_name()}, {"checks", checks_json(run.checks)}};
        object.update(run_json(run, measuring));
        return object;
    };
    // The rank that checked this node gives its verdict, and writes the files.
    if (run.is_redundant) {
        if (common.json || options.delivery.format == OutputFormat::json) print_json(as_json(nullptr));
        return ExitStatus::ok;
    }
    const Health health = run.health();
    deliver(common, options.delivery, [&](OutputFormat format) {
        if (format == OutputFormat::junit) return checks_junit(host_name(), health, run.checks);
        if (format == OutputFormat::prometheus)
            return checks_prometheus(health, run.checks, std::time(nullptr));
        if (format == OutputFormat::text) {
            return checks_text(run.checks, run.inventory) +
                   printable(fmt::format("\n{}{} is {}. {} {:.0f} s{}.\n",
                                         health == Health::incomplete ? "The check of " : "", host_name(),
                                         describe_health(health, run.checks),
                                         run.was_interrupted ? "Interrupted after" : "Took", run.seconds,
                                         run.run_id ? "; stored in " + run.database_path.string() : ""));
        }
        return json_text(as_json(health), 2) + "\n";
    });
    if (health == Health::healthy) return ExitStatus::ok;
    return health == Health::incomplete ? ExitStatus::incomplete : ExitStatus::finding;
}

}  // namespace perfcal
