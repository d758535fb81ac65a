#include "src/audit/baseline.h"

#include <fmt/core.h>
#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/filereadstream.h>
#include <rapidjson/reader.h>

#include <cstdio>
#include <cstring>
#include <map>
#include <memory>

#include "parsers/error.h"
#include "rules/shape.h"

namespace tezlens {
namespace {

/// A second key for a finding. Its fingerprint changes when its query arrives in a later log.
uint64_t PlaceKey(std::string_view rule, std::string_view dag_id, std::string_view query_id,
                  std::string_view vertex) {
  return StableHash(vertex, StableHash(dag_id.empty() ? query_id : dag_id, StableHash(rule)));
}

/// Picks the keys out of the document as it goes by.
struct KeyCollector : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, KeyCollector> {
  enum Depth { kDocument = 1, kList, kFinding };

  bool StartObject() { return ++depth > 0; }
  bool StartArray() {
    if (++depth == kList && list == "findings") has_findings = true;
    return true;
  }
  bool EndArray(rapidjson::SizeType) { return --depth >= 0; }
  bool EndObject(rapidjson::SizeType) {
    if (depth-- != kFinding || list != "findings") return true;
    if (!members["fingerprint"].empty()) known.insert(StableHash(members["fingerprint"]));
    known.insert(
        PlaceKey(members["rule"], members["dag_id"], members["query_id"], members["vertex"]));
    members.clear();
    return true;
  }
  bool Key(const char* text, rapidjson::SizeType length, bool) {
    (depth == kDocument ? list : key).assign(text, length);
    return true;
  }
  bool String(const char* text, rapidjson::SizeType length, bool) {
    if (depth == kList && list == "known") known.insert(StableHash({text, length}));
    if (depth == kFinding && list == "findings") members[key].assign(text, length);
    return true;
  }

  std::unordered_set<uint64_t> known;
  bool has_findings = false;
  int64_t depth = 0;
  std::string list;
  std::string key;
  std::map<std::string, std::string> members;
};

}  // namespace

Baseline::Baseline(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  const std::string what = "cannot read the baseline " + path;
  const std::string remedy = "make one with `tezlens audit --format json`, into a file of its own";
  if (!file) throw Error(what, std::strerror(errno), remedy);

  std::string buffer(1 << 16, '\0');
  rapidjson::FileReadStream bytes(file.get(), buffer.data(), buffer.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::FileReadStream> text(bytes);
  rapidjson::GenericReader<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>> reader;
  KeyCollector collector;
  const rapidjson::ParseResult parsed =
      reader.Parse<rapidjson::kParseIterativeFlag>(text, collector);
  if (std::ferror(file.get()) != 0) throw Error(what, std::strerror(errno), remedy);
  if (parsed.IsError()) {
    throw Error(what,
                fmt::format("it is not JSON at byte {}: {}", parsed.Offset(),
                            rapidjson::GetParseError_En(parsed.Code())),
                remedy, kExitUsage);
  }
  if (!collector.has_findings) throw Error(what, "it has no list of findings", remedy, kExitUsage);
  known_ = std::move(collector.known);
}

bool Baseline::Hide(const Finding& finding) {
  // That a query failed before does not make its next failure a known one.
  const std::string& run = finding.dag_id.empty() ? finding.query_id : finding.dag_id;
  const std::string key = finding.fingerprint + (finding.rule == "query-failed" ? "@" + run : "");
  if (!known_.contains(StableHash(key)) &&
      !known_.contains(PlaceKey(finding.rule, finding.dag_id, finding.query_id, finding.vertex))) {
    return false;
  }
  ++hidden_;
  hidden_fingerprints_.insert(key);
  return true;
}

}  // namespace tezlens
