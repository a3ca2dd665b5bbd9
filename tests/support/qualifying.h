#pragma once

#include <set>

#include "tests/support/program.h"

namespace perfcal::test {

/// Runs `qualify` with few processes, and looks into comparisons.
class Qualifying : public ProgramTest {
public:
    /// These tests are about faults, and time too little to pass: 0 and 3 are both "no regression".
    json qualify(Words arguments, bool expects_finding = false) const {
        arguments.insert(arguments.begin(), {"qualify", "--json"});
        if (std::ranges::count(arguments, "--processes") == 0)
            arguments.insert(arguments.end(), {"--processes", "2"});
        const Finished finished = perfcal(arguments);
        EXPECT_THAT(finished.status, expects_finding ? testing::AnyOfArray({1}) : testing::AnyOfArray({0, 3}))
            << finished.out << finished.err;
        return json::parse(finished.out);
    }

    /// "kind codelet/variant" of each finding that counts towards a verdict.
    static std::set<std::string> findings_of(const json& comparison) {
        std::set<std::string> found;
        for (const auto& each : comparison.at("findings")) {
            const std::string kind = each.at("kind");
            if (kind == "inconclusive" || kind == "faster") continue;
            found.insert(fmt::format("{} {}/{}", kind, each.at("codelet").get<std::string>(),
                                     each.at("variant").get<std::string>()));
        }
        return found;
    }

    /// C that does `fault` only once the environment has BROKEN.
    static std::string if_broken(const std::string& fault) {
        return "if (getenv(\"BROKEN\")) {" + fault + "}";
    }
};

}  // namespace perfcal::test
