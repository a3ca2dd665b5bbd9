#include "bench/supervisor/prebuilt.h"

#include "core/text.h"
#include "host/fingerprint.h"
#include "host/includes.h"
#include "host/installation.h"

namespace perfcal {
namespace {

/// Each with whether this processor has it.
std::vector<std::pair<std::string, bool>> instruction_sets() {
#if defined(__x86_64__)
    const bool has_v3 =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
    const bool has_v4 = has_v3 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                        __builtin_cpu_supports("avx512vl");
    return {{"x86-64-v4", has_v4}, {"x86-64-v3", has_v3}, {"x86-64", true}};
#elif defined(__aarch64__)
    return {{"armv8-a", true}};
#else
    return {};
#endif
}

}  // namespace

std::vector<std::string> prebuilt_instruction_sets() {
    std::vector<std::string> all;
    for (const auto& [name, is_here] : instruction_sets()) all.push_back(name);
    return all;
}

std::filesystem::path prebuilt_path(const Program& program, const std::string& instruction_set) {
    const std::string name = hash_text(join(
        {hash_files(scan_includes(program).files), join(program.entries, " "), join(program.options, " ")},
        "\n"));
    return private_folder() / "prebuilt" / instruction_set / (name + ".so");
}

std::optional<std::filesystem::path> find_prebuilt(const Program& program) {
    for (const auto& [name, is_here] : instruction_sets()) {
        if (auto path = prebuilt_path(program, name); is_here && std::filesystem::exists(path)) return path;
    }
    return std::nullopt;
}

}  // namespace perfcal
