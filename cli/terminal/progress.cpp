#include "cli/terminal/progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/text.h"

namespace perfcal {
namespace {

constexpr int bar_width = 20;

size_t terminal_width() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// Progress is not worth failing for, as `fmt::print` would once a terminal has gone.
void write(const std::string& text) {
    std::fputs(text.c_str(), stderr);
}

}  // namespace

Progress::Progress() : is_terminal_(isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb") {}

void Progress::on_stage(const std::string& stage) {
    stage_ = stage;
    detail_.clear();
    draw();
}

void Progress::on_failure(const SeriesResults& series) {
    erase_bar();
    write(printable(describe_failure(series)) + "\n");
}

void Progress::on_tick() {
    if (since_drawn_.seconds() >= (is_terminal_ ? 0.2 : 10)) draw();
}

void Progress::draw() {
    since_drawn_ = {};
    const double seconds = since_start_.seconds();
    const std::string text = printable(detail_.empty() ? stage_ : stage_ + ": " + detail_);
    if (!is_terminal_) return write(fmt::format("[{:5.1f} s] {}\n", seconds, text));

    const auto filled = static_cast<size_t>(bar_width * std::clamp(seconds / most_s_, 0.0, 1.0));
    const std::string line = fmt::format("[{:<{}}] {:.0f} s left at most  {}", std::string(filled, '#'),
                                         bar_width, std::max(0.0, std::ceil(most_s_ - seconds)), text);
    has_bar_ = true;
    write("\r" + line.substr(0, terminal_width() - 1) + "\033[K");
}

void Progress::erase_bar() {
    if (std::exchange(has_bar_, false)) write("\r\033[K");
}

}  // namespace perfcal
