#pragma once

#include <gmock/gmock.h>
#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/error.h"

namespace perfcal::test {

using testing::AllOf;
using testing::HasSubstr;
using Words = std::vector<std::string>;

/// The folder that holds bin/ and lib/.
std::filesystem::path build_folder();

/// The text of the `Error` that `action` throws.
template <class Action>
std::string error_of(Action action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "(no error)";
}

/// `text` with the first `from`, which must be there, replaced.
std::string replaced(std::string text, const std::string& from, const std::string& to);

/// Whether it comes true within 30 s.
bool eventually(const std::function<bool()>& condition);

struct Finished {
    int status = 0;  ///< the exit status, or 128 plus the signal
    std::string out;
    std::string err;
};

/// A test with a folder of its own, in which it can run the real program.
class Sandbox : public testing::Test {
public:
    Sandbox();
    ~Sandbox() override;

    std::filesystem::path write(const std::string& name, const std::string& text) const;
    std::filesystem::path database() const { return folder / "perfcal.db"; }

    /// The first column of each row, as text.
    Words sql(const char* query) const;

    pid_t start(const Words& arguments) const;
    Finished finish(pid_t process) const;
    Finished perfcal(const Words& arguments) const { return finish(start(arguments)); }

    std::filesystem::path folder;
    std::filesystem::path program = build_folder() / "bin" / "perfcal";
    std::map<std::string, std::string> environment;
};

}  // namespace perfcal::test
