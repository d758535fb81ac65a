#include "rules/audit/finding.h"

#include <fmt/core.h>

#include <array>

#include "rules/units.h"

namespace tezlens {

std::string_view Name(Severity severity) {
  constexpr std::array kNames = {"info", "warning", "error"};
  return kNames.at(static_cast<size_t>(severity));
}

std::optional<Severity> SeverityNamed(std::string_view name) {
  for (const Severity severity : {Severity::kInfo, Severity::kWarning, Severity::kError}) {
    if (Name(severity) == name) return severity;
  }
  return std::nullopt;
}

std::string_view Name(Evidence::Unit unit) {
  constexpr std::array kNames = {"count", "bytes", "mb", "ms"};
  return kNames.at(unit);
}

std::string_view Name(Evidence::Basis basis) {
  constexpr std::array kNames = {"logged", "recomputed", "estimated"};
  return kNames.at(basis);
}

std::string Evidence::Amount() const {
  if (unit == kBytes) return HumanBytes(value);
  if (unit == kMilliseconds) return HumanDuration(value);
  return unit == kMegabytes ? Commas(value) + " MB" : Commas(value);
}

std::string Evidence::Source() const {
  if (!at.source) return std::string(Name(basis));
  return basis == kLogged ? at.Cite() : fmt::format("{}, {}", Name(basis), at.Cite());
}

std::string Evidence::Text() const { return fmt::format("{} {} ({})", name, Amount(), Source()); }

std::string Clipped(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && (text[bytes] & 0xC0) == 0x80) --bytes;
  return std::string(text.substr(0, bytes)) + "…";
}

}  // namespace tezlens
