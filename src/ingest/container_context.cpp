#include "src/ingest/container_context.h"

namespace tezlens {
namespace {

/// Tez gives each scheduler other than YARN's, such as LLAP's, a made-up cluster to number its
/// tasks' places in. Those are no YARN containers.
bool IsMadeUp(const TezId& id) {
  constexpr int64_t kFirst = 111'101'111;
  constexpr int64_t kStep = 111'111'111;
  return id.cluster >= kFirst && id.cluster < 100 * kStep && (id.cluster - kFirst) % kStep == 0;
}

}  // namespace

void ContainerContext::Add(Event event) {
  const std::string_view container = event.fields.Text(Field::kContainer);
  if (event.kind == EventKind::kAttemptStarted) {
    // The host comes after the container, and shows that its id is whole.
    if (event.fields.Text(Field::kHost).empty()) return;
    event.kind = EventKind::kContainerUsed;
    event.id = TezId::Parse(container).value_or(TezId());
  }
  event.id.task = ContainerNumber(container);
  if (!event.id.has_application() || event.id.task < 0 || IsMadeUp(event.id)) return;
  if (!last_.SameApplication(event.id) ||
      last_.task / kTasksInScope != event.id.task / kTasksInScope)
    Flush();
  last_ = event.id;
  PutEvent(events_, event, 0, false);
}

void ContainerContext::Flush() {
  if (!events_.empty()) sink_.Send(ContainersKey(last_, last_.task), events_);
}

}  // namespace tezlens
