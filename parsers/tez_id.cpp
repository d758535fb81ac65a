#include "parsers/tez_id.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>

#include "parsers/text.h"

namespace tezlens {
namespace {

struct Form {
  std::string_view prefix;
  int parts;  ///< After the application.
  bool has_attempt;
};

constexpr std::array<Form, 7> kForms = {{{"task_", 3, false},
                                         {"vertex_", 2, false},
                                         {"attempt_", 3, false},
                                         {"dag_", 1, false},
                                         {"application_", 0, false},
                                         {"appattempt_", 1, true},
                                         {"container_", 1, true}}};

[[gnu::always_inline]] inline bool TakePart(std::string_view& text, int32_t& part) {
  if (!text.starts_with('_')) return false;
  text.remove_prefix(1);
  const int64_t number = TakeInteger(text).value_or(-1);
  part = static_cast<int32_t>(number);
  return number >= 0 && number == part;
}

}  // namespace

std::optional<TezId> TezId::Parse(std::string_view text) {
  const Form* form = nullptr;
#pragma GCC unroll 7
  for (const Form& known : kForms) {
    if (form == nullptr && text.starts_with(known.prefix)) form = &known;
  }
  if (form == nullptr) return std::nullopt;
  text.remove_prefix(form->prefix.size());
  // A container id may start with the resource manager's epoch, as in e09_.
  if (form->has_attempt && text.starts_with('e')) text.remove_prefix(text.find('_') + 1);
  std::optional<TezId> id = TezId{.cluster = TakeInteger(text).value_or(-1)};
  if (id->cluster < 0 || !TakePart(text, id->application) ||
      (form->parts > 0 && !TakePart(text, form->has_attempt ? id->attempt : id->dag)) ||
      (form->parts > 1 && !TakePart(text, id->vertex)) ||
      (form->parts > 2 && !TakePart(text, id->task)))
    id.reset();
  return id;
}

TezId TezId::InPath(std::string_view path) {
  TezId result;
  for (size_t at = 0; at < path.size(); ++at) {
    if (at > 0 && path[at - 1] >= 'a' && path[at - 1] <= 'z') continue;
    std::optional<TezId> id = Parse(path.substr(at));
    if (!id) continue;
    if (id->attempt < 0 && id->SameApplication(result)) id->attempt = result.attempt;
    result = *id;
  }
  return result;
}

std::string TezId::ApplicationId() const {
  return fmt::format(FMT_COMPILE("application_{}_{:04}"), cluster, application);
}

std::string TezId::DagId() const {
  return fmt::format(FMT_COMPILE("dag_{}_{:04}_{}"), cluster, application, dag);
}

std::string TezId::VertexId(int64_t index) const {
  return fmt::format(FMT_COMPILE("vertex_{}_{:04}_{}_{:02}"), cluster, application, dag, index);
}

int64_t TaskAttemptOf(std::string_view attempt_id) {
  if (attempt_id.ends_with("_0") || std::ranges::count(attempt_id, '_') != 6) return 0;
  attempt_id.remove_prefix(attempt_id.rfind('_') + 1);
  return TakeInteger(attempt_id).value_or(0);
}

}  // namespace tezlens
