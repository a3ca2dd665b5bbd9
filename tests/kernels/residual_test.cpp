#include "bench/worker/host_function.h"
#include "bench/worker/patterns.h"
#include "spec/manifest.h"
#include "tests/support/sandbox.h"

namespace perfcal::test {
namespace {

/// Runs the reference, then gives the cheap check's residual over its tolerance, before and after one
/// element of the result is spoiled.
std::pair<double, double> residuals(const std::string& name) {
    const Codelet codelet = read_manifest(build_folder() / "lib/perfcal/kernels" / name / (name + ".toml"));
    const Variant& variant = codelet.variants.at(0);
    const Sizes sizes = codelet.info.sizes.size() == 1 ? Sizes{301} : Sizes{301, 203, 150};
    const Call call = resolve_call(codelet, variant, default_configuration(variant), sizes);

    std::vector<std::vector<std::byte>> buffers;
    std::vector<void*> addresses;
    for (const auto& argument : call.arguments) {
        auto& buffer = buffers.emplace_back(argument.bytes() + 8);
        Pattern{Pattern::Kind::input, argument.type, mix(1, buffers.size())}.fill(buffer, 0);
        addresses.push_back(buffer.data());
    }
    if (codelet.init) HostCall(load_function(*codelet.init), call, addresses)();
    std::vector<std::byte> before = buffers.back();
    HostCall(load_function(codelet.reference), call, addresses)();

    addresses.push_back(before.data());
    HostCall check(load_function(codelet.check.value().function), call, addresses, HostCall::Returns::real);
    const double sound = check();
    with_type(call.arguments.back().type, [&](auto zero) {
        auto* result = reinterpret_cast<decltype(zero)*>(buffers.back().data());
        result[100 * 301 + 200] += static_cast<decltype(zero)>(0.02);
    });
    return {sound / call.check_tolerance, check() / call.check_tolerance};
}

TEST(LinearAlgebra, ResidualsPassTheReferenceAndCatchOneWrongElement) {
    for (const char* name : {"sgemm", "dgemm", "ssyrk", "dsyrk", "strsm", "dtrsm", "spotrf", "dpotrf"}) {
        const auto [sound, spoiled] = residuals(name);
        EXPECT_LT(sound, 0.5) << name;
        EXPECT_GT(spoiled, 2) << name;
    }
}

}  // namespace
}  // namespace perfcal::test
