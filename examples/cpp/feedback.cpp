// Tells perfcal what this program's own triads take. First run `perfcal calibrate triad`.
// They correct the stored model, until `perfcal feedback --clear`.

#include <chrono>
#include <iostream>
#include <perfcal/perfcal.hpp>

int main() try {
    constexpr int64_t n = 1'000'000;
    const perfcal::Models models;
    const auto triad = models.find("triad", "cpu");
    if (!triad) throw std::runtime_error(perfcal_last_error());
    std::cout << "calibrated: " << triad->predict({n}).time_us << " us with " << triad->best_variant({n})
              << '\n';
    for (const auto& each : triad->parameters({n})) std::cout << each.name << '=' << each.text << '\n';
    std::cout << "measured on " << triad->device_name() << '\n';

    std::vector<double> a(n);
    const std::vector<double> b(n, 1);
    const std::vector<double> c(n, 2);
    for (int pass = 0; pass < 20; ++pass) {
        const auto start = std::chrono::steady_clock::now();
        for (size_t i = 0; i < a.size(); ++i) a[i] = b[i] + pass * c[i];
        const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
        triad->observe({n}, taken.count());
    }
    models.flush();
    models.reload();
    std::cout << "corrected: " << triad->predict({n}).time_us << " us, with a drift of " << triad->drift()
              << '\n';
    return a.back() == 39 ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
