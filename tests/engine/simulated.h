#pragma once

#include "tests/support/sandbox.h"
#include "tests/support/simulator.h"

namespace perfcal::test {

/// Runs workflows on a simulated machine, with a real database.
class Simulated : public Sandbox, public engine::Observer {
public:
    /// Writes a codelet of one size, with a variant of each name for the host and for OpenCL. A variant's
    /// entry is its name.
    std::string codelet(const Words& variants = {"plain"}, const std::string& of_codelet = "",
                        const std::string& of_variants = "") const {
        write("scale.c", "");
        write("scale.cl", "");
        std::string text = R"(name = "scale"
            sizes = [{ name = "n", from = 1024, to = 16777216 }]
            bytes = "8*n"
            args = [{ name = "n", type = "i64", value = "n" },
                    { name = "x", type = "f32", count = "n", access = "read" },
                    { name = "y", type = "f32", count = "n", access = "write" }]
            reference = { source = "scale.c", entry = "reference" }
            )" + of_codelet;
        for (const auto& name : variants) {
            for (const auto& [backend, source] : {std::pair{"cpu", "scale.c"}, {"opencl", "scale.cl"}}) {
                text += fmt::format(
                    "\n[[variant]]\nname = '{0}'\nentry = '{0}'\nbackend = '{1}'\nsource = '{2}'\n"
                    "groups = ['ceil_div(n, 64)']\ngroup_size = [64]\n{3}\n",
                    name, backend, source, of_variants);
            }
        }
        return write("scale.toml", text);
    }

    /// Its budget counts from now.
    engine::Context context() { return {invocation, machine, *this, stop.get_token()}; }

    SimulatedDevice& device() { return machine.devices.front(); }

    /// What is served for the codelet on the first device; 0 if nothing is.
    double predicted_us(int64_t n) {
        Database stored = Database::open_for_reading(database());
        const Snapshot snapshot(stored, {});
        const DeviceModel* model = snapshot.find("scale", device().info.identity.id);
        const auto prediction = model != nullptr ? model->predict(Sizes{n}) : std::nullopt;
        return prediction ? prediction->estimate.time_us : 0;
    }

    void on_failure(const SeriesResults& series) override { failures.push_back(series.record.variant); }

    void on_tick() override {
        if (machine.now_s() >= stop_at_s) stop.request_stop();
    }

    Simulator machine{{SimulatedDevice("cpu")}};
    Invocation invocation{database()};
    std::stop_source stop;
    double stop_at_s = INFINITY;
    Words failures;  ///< the variants that the observer was told of
};

/// So many times slower, where that is true.
inline CostModel slowed(double factor, const std::function<bool(const Work&)>& where = {}) {
    return [=, usual = roofline(50, 10)](const Work& work) {
        return usual(work) * (!where || where(work) ? factor : 1);
    };
}

/// Smooth, but with so many swings that a model needs hundreds of sizes.
inline double wavy_cost(const Work& work) {
    return roofline(50, 10)(work) * (1 + 0.1 * std::sin(20 * std::log(work.bytes)));
}

inline auto fault_if(const std::function<bool(const Work&)>& where, Outcome outcome, Phase phase) {
    return [=](const Work& work) {
        return where(work) ? std::optional(Failure{outcome, phase, "planted"}) : std::nullopt;
    };
}

inline auto is_named(const std::string& name) {
    return [=](const Work& work) { return work.name == name; };
}

inline int64_t largest_size(const engine::Series& series) {
    return std::ranges::max(series.results.times, {}, &StoredTime::sizes).sizes[0];
}

}  // namespace perfcal::test
