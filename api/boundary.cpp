#include "api/boundary.h"

#include "core/text.h"

namespace perfcal {
namespace {

// A plain array: a thread-local with a destructor would keep the library from being unloaded.
thread_local std::array<char, 1024> last_error{};

}  // namespace

perfcal_status report(perfcal_status status, std::initializer_list<std::string_view> pieces) noexcept {
    size_t length = 0;
    for (const auto piece : pieces)
        length += piece.copy(last_error.data() + length, last_error.size() - 1 - length);
    last_error[length] = '\0';
    return status;
}

perfcal_status report_null(const char* function) noexcept {
    return report(PERFCAL_BAD_ARGUMENT, {function, ": an argument is null"});
}

perfcal_status report_no_model(std::string_view codelet, std::string_view device, std::string_view id) {
    return report(PERFCAL_NO_MODEL, {codelet, " has no model on ", device, "; run `perfcal calibrate ",
                                     shell_word(codelet), " --device ", shell_word(id), "`"});
}

}  // namespace perfcal

const char* perfcal_last_error() {
    return perfcal::last_error.data();
}

const char* perfcal_version() {
    return PERFCAL_VERSION;
}
