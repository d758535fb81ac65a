#include "src/ingest/observation_sink.h"

#include "parsers/secrets/secrets.h"

namespace tezlens {

ObservationSink::ObservationSink(std::string_view source, Batch& batch)
    : source_(WithoutSecrets(source)), batch_(batch) {}

void ObservationSink::Send(const std::string& scope, const Event& event) const {
  std::string events;
  PutEvent(events, event, 0, false);
  Send(scope, events, event.id.attempt);
}

void ObservationSink::LinkQuery(std::string_view query_id, const TezId& dag,
                                const Event& at) const {
  FieldWriter fields;
  fields.Set(Field::kValue, dag.DagId());
  Send(LinksKey(query_id),
       {.kind = EventKind::kRanDag, .line = at.line, .fields = fields.fields()});
}

int64_t Ordinals::Next(const Event& event) {
  if (event.time != time_ || seen_.size() > (1 << 18)) seen_ = {};
  time_ = event.time;
  return seen_[ContentHash(event)]++;
}

}  // namespace tezlens
