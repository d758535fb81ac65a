#include "src/ingest/outlet.h"

#include "parsers/secrets/secrets.h"

namespace tezlens {

Outlet::Outlet(std::string_view source, Batch& batch)
    : source_(WithoutSecrets(source)), batch_(batch) {}

void Outlet::Send(const std::string& scope, const Record& record) const {
  std::string records;
  PutRecord(records, record, 0, false);
  Send(scope, records, record.id.attempt);
}

void Outlet::LinkQuery(std::string_view query_id, const TezId& dag, const Record& at) const {
  FieldWriter fields;
  fields.Set(Field::kValue, dag.DagId());
  Send(LinksKey(query_id), {.kind = Kind::kRanDag, .line = at.line, .fields = fields.fields()});
}

int64_t Ordinals::Next(const Record& record) {
  if (record.time != time_ || seen_.size() > (1 << 18)) seen_ = {};
  time_ = record.time;
  return seen_[ContentHash(record)]++;
}

}  // namespace tezlens
