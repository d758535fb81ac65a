#include "src/render/failure.h"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "rules/units.h"
#include "src/columns/json_columns.h"
#include "src/format/table.h"
#include "src/format/terminal.h"
#include "src/render/explain.h"

namespace tezlens {
namespace {

constexpr size_t kMostAttempts = 6;
constexpr size_t kMostHosts = 4;

std::string TaskLine(const Failure& failure) {
  std::string line = failure.task_id.empty() ? "One task" : Printable(failure.task_id);
  if (!failure.attempts) return line;
  const int64_t failed = std::ssize(failure.failed_attempts);
  if (failed == *failure.attempts)
    return fmt::format("{} failed {}", line, failed == 1 ? "once" : Counted(failed, "time"));
  return fmt::format("{} had {}, of which these logs show {} failing", line,
                     Counted(*failure.attempts, "attempt"), Commas(failed));
}

void AddAttempts(Table& table, const Failure& failure) {
  const std::vector<Failure::FailedAttempt>& attempts = failure.failed_attempts;
  if (std::ranges::all_of(attempts, [&](const Failure::FailedAttempt& attempt) {
        return attempt.host.empty() && attempt.error.Kind() == failure.error.Kind();
      }))
    return;
  for (size_t i = 0; i < std::min(attempts.size(), kMostAttempts); ++i) {
    const Failure::FailedAttempt& attempt = attempts[i];
    const std::string what = attempt.error.Kind() == failure.error.Kind() ? "this error"
                             : attempt.error.message.empty()              ? "no error is logged"
                                                             : Abridged(attempt.error.message, 120);
    table.Add({"", fmt::format("attempt {}{}{}: {}", attempt.number,
                               attempt.host.empty() ? "" : " on ", Printable(attempt.host), what)});
  }
  if (attempts.size() > kMostAttempts)
    table.Add({"", fmt::format("and {} more", attempts.size() - kMostAttempts)});
}

std::string HostsLine(const Failure& failure) {
  std::string line = failure.host_diagnosis;
  if (failure.hosts.size() < 2) return Printable(line);
  const size_t shown = std::min(failure.hosts.size(), kMostHosts);
  return Printable(fmt::format("{} They are {}{}.", line,
                               fmt::join(std::span(failure.hosts).first(shown), ", "),
                               shown < failure.hosts.size() ? " and others" : ""));
}

}  // namespace

void PrintFailure(std::ostream& out, const Failure& failure) {
  out << Styled(Printable(failure.Summary()) + ".", Style::kBad) << "   "
      << Styled(fmt::format("cause: {}", failure.error.cause->id), Style::kDim) << '\n';
  Table table;
  if (!failure.error.message.empty())
    table.Add({"Error", Printable(failure.error.message) + "   " + ShortCite(failure.at)});
  if (!failure.task_id.empty() || failure.attempts) table.Add({"Task", TaskLine(failure)});
  AddAttempts(table, failure);
  if (!failure.host_diagnosis.empty()) table.Add({"Hosts", HostsLine(failure)});
  table.Add({"Remedy", failure.remedy});
  if (!failure.log_command.empty()) table.Add({"Log", failure.log_command});
  table.Print(out, "  ");
}

void WriteFailure(JsonWriter& json, const Failure& failure) {
  WriteMembers(json.BeginObject(), FailureColumns(), failure);
  json.Objects("errors", failure.failed_attempts, [&](const Failure::FailedAttempt& attempt) {
    json.Member("attempt", int64_t{attempt.number}).Text("host", attempt.host);
    json.Text("container_id", attempt.container_id).Text("cause", attempt.error.cause->id);
    json.Text("message", attempt.error.message);
  });
  json.EndObject();
}

}  // namespace tezlens
