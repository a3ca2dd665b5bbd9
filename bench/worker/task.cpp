#include "bench/worker/task.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bench/worker/fault.h"

namespace perfcal {
namespace {

constexpr size_t most_queued_launches = 256;  // a driver's queue holds about a thousand

class Sequence {
public:
    Sequence(const Binding& binding, const Call& call, std::span<const Region> buffers, Device& device)
        : call_(call), buffers_(buffers.begin(), buffers.end()), device_(device) {
        for (const auto& each : call.launches) launches_.push_back(binding.launch_of(each));
    }

    /// `start` is given each launch's place.
    void run(const std::function<void(size_t)>& start) const {
        size_t next = 0;
        const auto run_up_to = [&](size_t end) {
            while (next < end) start(next++);
        };
        for (const Repetition& loop : call_.repetitions) {
            run_up_to(loop.first);
            repeat(loop, [&] {
                next = loop.first;
                run_up_to(loop.end);
            });
        }
        run_up_to(launches_.size());
    }

    void run_plainly() const {
        run([this](size_t place) { launches_[place].run(); });
    }

    /// A driver compiles each kernel once, and that must not be confused with a wait for those before it.
    void run_watched(const Announce& announce) const {
        std::set<std::pair<std::string, std::vector<size_t>>> compiled;
        run([&](size_t place) {
            const EntryCall& entry = call_.launches[place];
            if (!launches_[place].watched_run || !compiled.emplace(entry.entry, entry.group_size).second)
                return launches_[place].run();
            device_.finish();
            launches_[place].watched_run(announce);
        });
    }

private:
    void repeat(const Repetition& loop, const std::function<void()>& pass) const {
        static constexpr std::array<std::byte, 16> cleared{};
        const Argument& argument = call_.arguments[loop.flag];
        const Region flag = buffers_[loop.flag].part(0, size_of(argument.type));
        for (int64_t passes = 0; passes < loop.most_passes; ++passes) {
            device_.upload(flag, cleared.data());
            pass();
            auto value = cleared;
            device_.download(value.data(), flag);
            device_.finish();
            if (value == cleared) return;
        }
        throw Fault(Outcome::timeout, fmt::format("not finished after {} passes, which its 'at_most' allows",
                                                  loop.most_passes));
    }

    const Call& call_;
    std::vector<Region> buffers_;
    Device& device_;
    std::vector<Launch> launches_;
};

}  // namespace

Task::Task(Kernel& kernel, const Call& call, std::span<const Region> buffers, Device& device) {
    const Binding binding = kernel.bind(call, buffers);
    if (call.launches.size() == 1 && call.repetitions.empty()) {
        launch = binding.launch_of(call.launches[0]);
    } else {
        const auto sequence = std::make_shared<Sequence>(binding, call, buffers, device);
        launch.run = [sequence] { sequence->run_plainly(); };
        launch.watched_run = [sequence](const Announce& announce) { sequence->run_watched(announce); };
        launch.waits = !call.repetitions.empty() || call.launches.size() > most_queued_launches;
    }
    if (call.setup) setup = binding.launch_of(*call.setup).run;
    if (call.teardown) teardown = binding.launch_of(*call.teardown).run;
    if (binding.copy_in) std::tie(copy_in, copy_out) = std::tie(binding.copy_in, binding.copy_out);
}

}  // namespace perfcal
