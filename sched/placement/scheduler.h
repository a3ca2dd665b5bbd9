#pragma once

#include "sched/placement/queues.h"
#include "serve/catalogue.h"
#include "serve/size_order.h"

namespace perfcal {

/// A runtime's workers, with a catalogue's models of them. It follows reloads. For one thread at a time.
class Scheduler {
public:
    struct Decision {
        Candidate candidate;
        const VariantModel* variant = nullptr;  ///< null if no worker can run the task
    };

    /// `workers` has a device's id for each.
    Scheduler(const Catalogue& catalogue, const std::vector<std::string>& workers, const Links& links);

    /// One for each core of `cpu`, and one for every other device that has a model, but `cpu-all`: given the
    /// choice, task after task would take all the cores, and together they would finish later.
    static std::vector<std::string> all_workers(const Catalogue& catalogue);

    /// Throws `Error` for an id that no device could have.
    static void check_workers(const Catalogue& catalogue, const std::vector<std::string>& workers);

    /// Throws `Error` if the sizes are not as many as the codelet's. It allocates only for a new codelet.
    Decision choose(std::string_view codelet, std::span<const int64_t> sizes, Queues::Buffers buffers,
                    double now_us);

    const Platform& platform() const { return platform_; }
    Queues& queues() { return queues_; }
    const Queues& queues() const { return queues_; }

    double us_per_joule = 0;  ///< the delay that is worth a joule

private:
    struct Option {
        const DeviceModel* model = nullptr;
        SizeOrder order;
        bool is_linked = false;
    };

    struct Options {
        std::optional<size_t> size_count;  ///< nothing if no worker has a model
        std::vector<Option> by_device;
        size_t number = 0;  ///< in the order of first use
    };

    /// All that a task's times on the devices depend on.
    struct TaskKey {
        const Options* options = nullptr;
        std::array<int64_t, most_sizes> sizes{};
        double total_bytes = 0;
        double largest_bytes = -1;  ///< stays so with no buffers
        double us_per_joule = 0;

        bool operator==(const TaskKey&) const = default;
    };

    /// Each list is by device.
    struct Costs {
        TaskKey key;
        std::vector<double> compute_us;
        std::vector<double> penalties_us;
        std::vector<const VariantModel*> variants;
    };

    Platform make_platform() const;
    void predict(Costs& costs, std::span<const int64_t> sizes) const;

    const Options& options_of(std::string_view codelet);

    const Catalogue& catalogue_;
    Links links_;
    uint64_t generation_;
    std::vector<std::string> ids_;
    Platform platform_;
    Queues queues_;
    std::map<std::string, Options, std::less<>> options_;
    std::vector<Costs> recent_;  ///< tasks repeat their sizes
};

}  // namespace perfcal
