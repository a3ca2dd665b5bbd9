#include "cli/output.h"

#include <unistd.h>

#include <atomic>
#include <cstring>
#include <iostream>

#include "core/json.h"
#include "core/text.h"

namespace perfcal {
namespace {

std::atomic<int> first_output_errno = 0;
std::atomic<bool> has_lost_warning = false;

void note_output_failure() {
    if (first_output_errno == 0) first_output_errno = errno != 0 ? errno : EIO;
}

}  // namespace

void print_document(std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stdout);
    if (std::ferror(stdout) != 0) note_output_failure();
}

void flush_output() {
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) note_output_failure();
}

bool finish_output() {
    flush_output();
    // Network file systems report a full disk only when a descriptor is closed.
    if (const int copy = dup(STDOUT_FILENO); copy >= 0 && close(copy) != 0) note_output_failure();
    if (const int cause = first_output_errno; cause != 0 && cause != EPIPE) {
        warn(fmt::format(
            "error: standard output cannot be written: {}; check where it goes, and the free space",
            std::strerror(cause)));
    }
    return first_output_errno == 0 && !has_lost_warning;
}

void print_line(std::string_view text) {
    print_document(printable(text) + '\n');
}

void print_json(const Json& object) {
    print_document(json_text(object, 2) + '\n');
}

void warn(std::string_view message) {
    flush_output();
    if (std::fputs(fmt::format("perfcal: {}\n", printable(message)).c_str(), stderr) == EOF)
        has_lost_warning = true;
}

void warn_of_skipped(size_t rows, const std::string& reason) {
    warn(fmt::format("skipped {}: {}", counted(rows, "row"), reason));
}

void report_error(std::string_view message, bool as_json) {
    warn(fmt::format("error: {}", message));
    if (as_json) print_json({{"error", message}});
}

Destination::Destination(std::filesystem::path file, bool prints_json)
    : file_(std::move(file)), prints_json_(prints_json) {
    if (is_file()) require_writable(file_);
    if (!is_file() && prints_json)
        throw Error("--json needs standard output for itself; name a file with -o");
}

void Destination::write(const Contents& contents) const {
    if (is_file()) return write_whole_file(file_, contents);
    contents(std::cout);
    flush_output();
}

void Destination::announce(std::string_view what, Json result) const {
    if (!is_file()) return;
    result["file"] = file_.string();
    prints_json_ ? print_json(result) : print_line(fmt::format("Wrote {} to {}.", what, file_.string()));
}

Json gaps_json(const CommonOptions& common, const Gaps& gaps) {
    const auto each_of = [](const Gaps::Names& names) {
        return names.empty() ? Json::array({nullptr}) : Json(names);
    };
    Json rows = Json::array();
    for (const auto& [codelets, devices, reason, command] : gaps.all()) {
        for (const auto& codelet : each_of(codelets)) {
            for (const auto& device : each_of(devices))
                rows.push_back({{"codelet", codelet},
                                {"device", device},
                                {"reason", reason},
                                {"command", common.on_this_database(command)}});
        }
    }
    return rows;
}

ExitStatus finish_with_gaps(const CommonOptions& common, const Gaps& gaps, Json result) {
    for (const auto& [codelets, devices, reason, command] : gaps.all()) {
        const char* joint = codelets.empty() || devices.empty() ? "" : " on ";
        const char* colon = codelets.empty() && devices.empty() ? "" : ": ";
        warn(fmt::format("{}{}{}{}{}; run `{}`", join(codelets, " "), joint, join(devices, ","), colon,
                         reason, common.on_this_database(command)));
    }
    result["missing"] = gaps_json(common, gaps);
    if (common.json) print_json(result);
    return gaps.is_incomplete() ? ExitStatus::incomplete : ExitStatus::ok;
}

}  // namespace perfcal
