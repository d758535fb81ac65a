#include "src/format/prometheus.h"

#include <fmt/core.h>

#include <iomanip>
#include <sstream>

#include "src/format/terminal.h"

namespace tezlens::prometheus {
namespace {

std::string Open(std::ostream& out, std::string_view type, std::string_view name,
                 std::string_view help) {
  std::string metric = fmt::format("tezlens_audit_{}", name);
  out << fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", metric, help, type);
  return metric;
}

}  // namespace

// Prometheus escapes as std::quoted does, and Printable leaves no line break.
std::string Label(std::string_view text) {
  std::ostringstream quoted;
  quoted << std::quoted(Printable(text));
  return quoted.str();
}

std::string Seconds(int64_t milliseconds) {
  return fmt::format("{:.3f}", static_cast<double>(milliseconds) / 1000);
}

std::string Gauge(std::ostream& out, std::string_view name, std::string_view help) {
  return Open(out, "gauge", name, help);
}

std::string Histogram(std::ostream& out, std::string_view name, std::string_view help) {
  return Open(out, "histogram", name, help);
}

}  // namespace tezlens::prometheus
