#pragma once

#include <nlohmann/json.hpp>

#include "core/text.h"
#include "tests/support/sandbox.h"
#include "tests/support/schemas.h"

namespace perfcal::test {

using nlohmann::json;

/// One variant of y = a*x, with a body that may be faulty, and what perfcal should make of it.
struct Variation {
    std::string name;
    std::string body;
    std::string outcome = "ok";
    std::string cause;  ///< a part of it
};

inline const std::string sound_loop = "for (long i = 0; i < len; ++i) y[i] = a * x[i];";

/// Runs the real program, and reads its JSON, which must fit its schema.
class ProgramTest : public Sandbox {
public:
    json answer(Words arguments, int expected_status = 0) const {
        arguments.emplace_back("--json");
        const Finished finished = perfcal(arguments);
        EXPECT_EQ(finished.status, expected_status) << finished.err;
        json output = json::parse(finished.out);
        EXPECT_EQ(output_faults(arguments, output), "");
        return output;
    }

    /// The page, which must have that grade.
    std::string report(Words arguments, const std::string& grade) const {
        arguments.insert(arguments.begin(), {"report", "-o", "page.html"});
        EXPECT_EQ(answer(arguments).at("grade"), grade);
        return read_file(folder / "page.html");
    }

    /// Why the back end has no device here; empty if it has one.
    std::string absence_of(const std::string& backend) const {
        const json found = answer({"devices"});
        for (const auto& device : found.at("devices")) {
            if (device.at("backend") == backend) return "";
        }
        return row(found.at("unavailable"), "backend", backend).at("reason");
    }

    /// The first of `rows` whose `key` is `value`.
    static json row(const json& rows, const char* key, const std::string& value) {
        for (const auto& each : rows) {
            if (each.at(key) == value) return each;
        }
        throw Error("no row with {} {} in {}", key, value, rows.dump());
    }

    /// Writes scale.toml. In a GPU's body, `i` is the thread's index.
    void write_scale(const std::string& backend, const std::vector<Variation>& variations,
                     const std::string& range = "from = 1000, to = 1048576") const {
        const std::map<std::string, std::pair<std::string, std::string>> languages{
            {"cpu",
             {"c",
              "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\n#include "
              "<unistd.h>\n"
              "void scale(long len, float a, float *x, float *y) {"}},
            {"cuda",
             {"cu",
              "#include <math.h>\n__global__ void scale(int64_t len, float a, float *x, float *y) {"
              "long i = blockIdx.x * 64L + threadIdx.x;"}},
            {"opencl",
             {"cl",
              "kernel void scale(long len, float a, global float *x, global float *y) {"
              "long i = get_global_id(0);"}},
        };
        write("reference.c", languages.at("cpu").second + sound_loop + "}");
        std::string manifest = fmt::format(R"(name = "scale"
            sizes = [{{ name = "n", {} }}]
            bytes = "8*n"
            args = [{{ name = "len", type = "i64", value = "n" }}, {{ name = "a", type = "f32", value = 2.0 }},
                    {{ name = "x", type = "f32", count = "n", access = "read" }},
                    {{ name = "y", type = "f32", count = "n", access = "write" }}]
            reference = {{ source = "reference.c", entry = "scale" }}
            )",
                                           range);
        const auto& [ending, opening] = languages.at(backend);
        for (const auto& variation : variations) {
            write(variation.name + "." + ending, opening + "\n" + variation.body + "\n}\n");
            manifest += fmt::format(
                "[[variant]]\nname = '{0}'\nbackend = '{1}'\nsource = '{0}.{2}'\nentry = 'scale'\n"
                "groups = ['ceil_div(n, 64)']\ngroup_size = [64]\n",
                variation.name, backend, ending);
        }
        write("scale.toml", manifest);
    }

    /// Calibrates the variations side by side, and checks each one's outcome and that only sound ones are
    /// served.
    json expect_outcomes(const std::string& backend, const std::vector<Variation>& variations) const {
        write_scale(backend, variations);
        const std::string device = backend == "cpu" ? backend : backend + "0";
        json results =
            answer({"calibrate", "scale.toml", "--device", device, "--timeout", "2s", "--budget", "200s"}, 1)
                .at("results");
        EXPECT_EQ(results.size(), variations.size());
        for (const auto& variation : variations) {
            const json result = row(results, "variant", variation.name);
            EXPECT_EQ(result.at("outcome"), variation.outcome) << result;
            EXPECT_THAT(result.value("cause", ""), HasSubstr(variation.cause)) << variation.name;
            EXPECT_EQ(perfcal({"predict", "scale", "n=5000", "--variant", variation.name}).status,
                      variation.outcome == "ok" ? 0 : 3)
                << variation.name;
        }
        return results;
    }
};

#define REQUIRE_BACKEND(backend)                                         \
    if (const std::string reason = absence_of(backend); !reason.empty()) \
    GTEST_SKIP() << "needs " << (backend) << ": " << reason

}  // namespace perfcal::test
