#include "bench/worker/equations.h"

#include "bench/worker/host_function.h"
#include "bench/worker/inputs.h"
#include "spec/manifest.h"
#include "tests/support/sandbox.h"

namespace perfcal::test {
namespace {

/// Runs the reference, adds `error` to one element of its result, and gives the residual over its tolerance.
double built_in_residual(const std::string& name, size_t row, size_t column, double error) {
    const Codelet codelet = read_manifest(build_folder() / "lib/perfcal/kernels" / name / (name + ".toml"));
    const Variant& variant = codelet.variants.at(0);
    const Sizes sizes = codelet.info.sizes.size() == 1 ? Sizes{301} : Sizes{301, 203, 150};
    const Call call = resolve_call(codelet, variant, default_configuration(variant), sizes);

    std::vector<std::vector<std::byte>> buffers;
    std::vector<void*> addresses;
    for (const auto& argument : call.arguments) {
        auto& buffer = buffers.emplace_back(argument.bytes());
        if (argument.is_buffer()) input_pattern(argument, buffers.size(), 1).fill(buffer, 0);
        addresses.push_back(buffer.data());
    }
    const auto before = buffers;
    call_function(codelet.reference.value(), call, addresses);
    with_real_type(call.arguments.back().type, [&](auto zero) {
        auto& element = reinterpret_cast<decltype(zero)*>(buffers.back().data())[column * 301 + row];
        element = static_cast<decltype(zero)>(element + error);
    });

    double largest = 0;
    for (const auto& equation : codelet.check.value().equations) {
        largest = std::max(
            largest, residual_of(equation, call.arguments, 7,
                                 [&](const Factor& factor, const Band& band, const auto& x) {
                                     return multiply_on_host(
                                         (factor.is_old ? before : buffers)[factor.argument].data(), band, x);
                                 }));
    }
    return largest / call.check_tolerance;
}

TEST(Equations, ThoseOfTheBuiltInsPassTheReferenceAndCatchOneWrongElementInEitherTriangle) {
    for (const char* name : {"sgemm", "dgemm", "ssyrk", "dsyrk", "strsm", "dtrsm", "spotrf", "dpotrf"}) {
        EXPECT_LT(built_in_residual(name, 0, 0, 0), 0.5) << name;
        EXPECT_GT(built_in_residual(name, 200, 100, 0.02), 2) << name;
        EXPECT_GT(built_in_residual(name, 100, 200, 0.02), 2) << name;
        EXPECT_EQ(built_in_residual(name, 5, 5, NAN), INFINITY) << name;
    }
}

TEST(Equations, PartsSignsScalarsAndTransposesMeanWhatTheySay) {
    const std::vector<Argument> arguments{
        {.name = "a", .type = ElementType::f64, .access = Access::read, .count = 9, .rows = 3},
        {.name = "t", .type = ElementType::f64, .access = Access::read, .count = 9, .rows = 3},
        {.name = "two", .type = ElementType::f64, .value = 2}};
    const std::vector<std::vector<double>> matrices{{1, 2, 3, 4, 5, 6, 7, 8, 10},
                                                    {1, 4, 7, 2, 5, 8, 3, 6, 10}};
    const auto residual = [&](const std::string& text) {
        return residual_of(parse_equation(text, {"a", "t", "two"}), arguments, 1,
                           [&](const Factor& factor, const Band& band, const auto& x) {
                               return multiply_on_host(
                                   reinterpret_cast<const std::byte*>(matrices[factor.argument].data()), band,
                                   x);
                           });
    };
    for (const char* holds :
         {"a' = t", "a = lower(a) + strictly_upper(a)", "-a = -upper(a) - strictly_lower(a)",
          "lower(a)' = upper(t)", "symmetric(a) = lower(a) + strictly_upper(t)", "two*a*t = a*t + t'*a'"})
        EXPECT_LT(residual(holds), 1e-12) << holds;
    for (const char* fails : {"a = t", "a = lower(a) + upper(a)", "a*t = t*a", "two*a = a", "-a = a"})
        EXPECT_GT(residual(fails), 0.4) << fails;
}

}  // namespace
}  // namespace perfcal::test
