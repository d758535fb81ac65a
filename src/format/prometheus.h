#pragma once

// Prometheus's text format, for the metrics of `audit`.

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>

namespace tezlens::prometheus {

/// Outside text as a label's value, with its quotes.
std::string Label(std::string_view text);

std::string Seconds(int64_t milliseconds);

/// Each opens a metric, and returns its whole name.
std::string Gauge(std::ostream& out, std::string_view name, std::string_view help);
std::string Histogram(std::ostream& out, std::string_view name, std::string_view help);

}  // namespace tezlens::prometheus
