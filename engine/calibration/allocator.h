#pragma once

#include "engine/device_handle.h"

namespace perfcal::engine {

/// Shares a calibration's time among all its series and devices. It finds the price at which their demands
/// fit in what is left, and hands out the cells that are worth that price.
class Allocator {
public:
    struct Choice {
        Series* series = nullptr;
        Offer offer;
        Sampling sampling;
    };

    /// Takes the series of these devices that have measured a size. A device leaves the list after its turn.
    Allocator(const Run& run, const std::list<DeviceHandle>& devices, double seconds);

    /// The device's worthiest cell within `turn_s`; nothing if other devices have better use for the time.
    /// `left_s` is what all of them have.
    std::optional<Choice> next(const DeviceHandle& device, double turn_s, double left_s);

    /// As `SizeChooser::note`.
    void note(const Choice& choice, double seconds);

    /// What the device would take at the present price.
    double demand_s(const DeviceHandle& device);

    void update_price(double left_s);

private:
    struct Entry {
        SizeChooser chooser;
        std::optional<std::optional<Offer>> best;  ///< these two are kept until it or the price changes
        std::optional<std::vector<Demand>> demands;
    };

    void update_weights();
    const std::vector<Demand>& demands_of(Series* series);
    std::optional<Choice> best_of(const DeviceHandle& device, double seconds);

    const std::list<DeviceHandle>& devices_;
    int cores_;
    double target_error_;
    std::vector<Series*> all_;
    std::map<const Series*, Entry> entries_;
    double price_ = 0;
    double priced_at_s_ = INFINITY;  ///< the time that was left then
    bool is_price_fresh_ = false;
    const DeviceHandle* last_device_ = nullptr;
    const Series* last_ = nullptr;
};

}  // namespace perfcal::engine
