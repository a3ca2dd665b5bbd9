#include "engine/load_monitor.h"

namespace perfcal::engine {
namespace {

constexpr double moment_s = 0.1;
constexpr double share_of_waiting_for_host = 0.2;  // since a host may never be idle

// Less than either of these is what an idle system does.
constexpr double least_busy_threads = 0.3;
constexpr double least_busy_share = 0.05;
constexpr double tick_error_s = 0.03;

}  // namespace

LoadMonitor::LoadMonitor(Run& run, const DeviceInfo& device, Worker& worker)
    : run_(run),
      device_(device),
      worker_(worker),
      waiting_s_(waiting_s(run.request.budget_s)),
      waiting_for_host_s_(share_of_waiting_for_host * waiting_s_) {}

bool LoadMonitor::wait_a_moment() {
    if (waiting_s_ <= 0) return false;
    waiting_s_ -= moment_s;
    run_.observer.on_detail(device_.identity.id + " is busy; waiting");
    run_.tick();
    run_.executor.sleep(moment_s);
    return true;
}

bool LoadMonitor::is_in_use(const std::string& card) {
    const double asked_at_s = run_.executor.now_s();
    worker_.send(UseRequest{card});
    const Answer answer = worker_.wait({}, run_.tick);
    if (!std::holds_alternative<Use>(answer) || !std::get<Use>(answer).by_others) return false;
    waiting_s_ -= run_.executor.now_s() - asked_at_s;  // the worker may have watched for a while
    return true;
}

void LoadMonitor::wait_until_free() {
    if (!runs_on_host(device_.identity)) {
        do {
            was_busy_ =
                std::ranges::any_of(cards_, [this](const std::string& card) { return is_in_use(card); });
        } while (was_busy_ && wait_a_moment());
    } else if (!device_.is_one_core) {
        // One core can be had among busy ones, and its samples tell when it was not.
        for (; was_busy_ && waiting_for_host_s_ > 0; waiting_for_host_s_ -= moment_s) {
            run_.tick();
            restart();
            run_.executor.sleep(moment_s);
            load();
        }
    }
    restart();
}

void LoadMonitor::restart() {
    start_s_ = run_.executor.now_s();
    others_at_start_s_ = others_s();
}

double LoadMonitor::load() {
    if (!runs_on_host(device_.identity)) return was_busy_ ? 1 : 0;
    const double threads = run_.topology().threads;
    const double used_s = others_s() - others_at_start_s_;
    was_busy_ = used_s - tick_error_s > std::max(least_busy_threads, least_busy_share * threads) * seconds();
    return was_busy_ ? std::min(1.0, used_s / (threads * seconds())) : 0;
}

}  // namespace perfcal::engine
