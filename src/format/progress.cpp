#include "src/format/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <utility>

#include "rules/units.h"

namespace tezlens {

std::string DescribeProgress(const Progress& progress) {
  const auto elapsed = static_cast<double>(progress.elapsed_ms);
  std::string text = fmt::format(
      "{}  {}/s  {}", HumanBytes(progress.bytes),
      HumanBytes(static_cast<int64_t>(static_cast<double>(progress.bytes) * 1000 / elapsed)),
      Counted(progress.records, "record"));
  if (progress.stored_total.value_or(0) <= 0 || progress.stored_bytes <= 0) return text;
  // Files may have grown since they were measured.
  const double done = std::min(1.0, static_cast<double>(progress.stored_bytes) /
                                        static_cast<double>(*progress.stored_total));
  return fmt::format("{}%  {}  {} left", static_cast<int>(done * 100), text,
                     HumanDuration(static_cast<int64_t>(elapsed * (1 - done) / done)));
}

bool StatusLine::Available() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && std::string_view(terminal ? terminal : "") != "dumb";
}

void StatusLine::Show(std::string ascii) {
  // A line that wraps cannot be rewritten.
  winsize size = {};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
    ascii.resize(std::min<size_t>(ascii.size(), size.ws_col - 1));
  std::cerr << "\r" + ascii + "\x1b[K";
  shown_ = true;
}

void StatusLine::Clear() {
  if (std::exchange(shown_, false)) std::cerr << "\r\x1b[K";
}

}  // namespace tezlens
