// libperfcal for C++17 and later: it owns the handles, and throws where the C API gives no result.
#ifndef PERFCAL_PERFCAL_HPP
#define PERFCAL_PERFCAL_HPP

#include <perfcal/perfcal.h>

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace perfcal {
inline namespace api {  // keeps these names apart from those inside the library

class StatusError : public std::runtime_error {
public:
    explicit StatusError(perfcal_status code) : std::runtime_error(perfcal_last_error()), status(code) {}

    perfcal_status status;
};

/// Whether the result is from a stale model. Throws if there is no result.
inline bool check(perfcal_status status) {
    if (status > PERFCAL_STALE) throw StatusError(status);
    return status == PERFCAL_STALE;
}

/// A view of sizes, for a call's arguments: `{960, 960, 64}` or a vector.
class SizeList {
public:
    // NOLINTBEGIN(google-explicit-constructor)
    SizeList(std::initializer_list<int64_t> sizes) : SizeList(sizes.begin(), sizes.size()) {}
    SizeList(const std::vector<int64_t>& sizes) : SizeList(sizes.data(), sizes.size()) {}
    // NOLINTEND(google-explicit-constructor)
    SizeList(const int64_t* first, size_t length) : data(first), count(length) {}

    const int64_t* data;
    size_t count;
};

struct TimeEstimate : perfcal_estimate {
    bool is_stale;
};

/// Valid while its `Models` lives. A null variant is the fastest.
class Model {
public:
    explicit Model(const perfcal_model* handle) : handle_(handle) {}

    TimeEstimate predict(SizeList sizes, const char* variant = nullptr) const {
        TimeEstimate estimate{};
        estimate.is_stale =
            check(perfcal_predict_variant(handle_, variant, sizes.data, sizes.count, &estimate));
        return estimate;
    }

    const char* best_variant(SizeList sizes) const {
        const char* name = nullptr;
        check(perfcal_best_variant(handle_, sizes.data, sizes.count, &name));
        return name;
    }

    perfcal_parameter parameter(SizeList sizes, const char* name, const char* variant = nullptr) const {
        perfcal_parameter found{};
        check(perfcal_find_parameter(handle_, variant, sizes.data, sizes.count, name, &found));
        return found;
    }

    std::vector<perfcal_parameter> parameters(SizeList sizes, const char* variant = nullptr) const {
        std::vector<perfcal_parameter> all;
        size_t total = 0;
        do {  // again if a reload has added some
            all.resize(total);
            check(perfcal_parameters(handle_, variant, sizes.data, sizes.count, all.data(), all.size(),
                                     &total));
        } while (total != all.size());
        return all;
    }

    perfcal_energy energy(SizeList sizes, const char* variant = nullptr) const {
        perfcal_energy found{};
        check(perfcal_predict_energy(handle_, variant, sizes.data, sizes.count, &found));
        return found;
    }

    void observe(SizeList sizes, double time_us, const char* variant = nullptr) const {
        check(perfcal_observe(handle_, variant, sizes.data, sizes.count, time_us));
    }

    double drift() const {
        double factor = 1;
        check(perfcal_drift(handle_, &factor));
        return factor;
    }

    const char* device_name() const { return text_from(perfcal_device_name); }
    const char* borrowed_from() const { return text_from(perfcal_borrowed_from); }

    const perfcal_model* get() const { return handle_; }

private:
    const char* text_from(decltype(&perfcal_device_name) ask) const {
        const char* text = nullptr;
        check(ask(handle_, &text));
        return text;
    }

    const perfcal_model* handle_;
};

class Models {
public:
    explicit Models(const char* path = nullptr) {
        perfcal_models* opened = nullptr;
        check(perfcal_open(path, &opened));
        handle_.reset(opened);
    }

    /// Nothing if there is no model.
    std::optional<Model> find(const std::string& codelet, const std::string& device,
                              bool loaded = false) const {
        const perfcal_model* model = nullptr;
        const auto status =
            (loaded ? perfcal_find_loaded : perfcal_find)(get(), codelet.c_str(), device.c_str(), &model);
        if (status == PERFCAL_NO_MODEL) return std::nullopt;
        check(status);
        return Model(model);
    }

    void reload() const { check(perfcal_reload(get())); }
    void flush() const { check(perfcal_flush(get())); }

    perfcal_models* get() const { return handle_.get(); }

private:
    std::unique_ptr<perfcal_models, decltype(&perfcal_close)> handle_{nullptr, perfcal_close};
};

/// It must not outlive its `Models`.
class Scheduler {
public:
    /// No workers stands for every device with a model.
    explicit Scheduler(const Models& models, const std::vector<const char*>& workers = {}, int flags = 0) {
        perfcal_scheduler* created = nullptr;
        check(perfcal_scheduler_create(models.get(), workers.empty() ? nullptr : workers.data(),
                                       workers.size(), flags, &created));
        handle_.reset(created);
    }

    void weigh_energy(double us_per_joule) const { check(perfcal_weigh_energy(get(), us_per_joule)); }

    size_t worker_count() const {
        size_t count = 0;
        check(perfcal_worker_count(get(), &count));
        return count;
    }

    uint64_t memory_of(size_t worker) const {
        uint64_t memory = 0;
        check(perfcal_worker_memory(get(), worker, &memory));
        return memory;
    }

    perfcal_placement choose(const perfcal_task& task, double now_us) const {
        perfcal_placement placement{};
        check(perfcal_choose(get(), &task, now_us, &placement));
        return placement;
    }

    perfcal_placement place(const perfcal_task& task, double now_us) const {
        perfcal_placement placement{};
        check(perfcal_place(get(), &task, now_us, &placement));
        return placement;
    }

    void started(perfcal_placement& placement, double now_us) const {
        check(perfcal_started(get(), &placement, now_us));
    }
    void ended(perfcal_placement& placement) const { check(perfcal_ended(get(), &placement)); }

    perfcal_scheduler* get() const { return handle_.get(); }

private:
    std::unique_ptr<perfcal_scheduler, decltype(&perfcal_scheduler_destroy)> handle_{
        nullptr, perfcal_scheduler_destroy};
};

}  // namespace api
}  // namespace perfcal

#endif
