#include "tests/fuzz/read_text.h"

#include <cstdlib>
#include <fstream>

#include "parsers/log/message.h"
#include "src/derive/dag.h"
#include "src/derive/tasks.h"
#include "src/ingest/attribution.h"

namespace tezlens::test {
namespace {

class TextStream : public Stream {
 public:
  explicit TextStream(std::string_view text) : text_(text) {}

  size_t Read(char* buffer, size_t size) override {
    const size_t count = text_.copy(buffer, size);
    text_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view text_;
};

class BatchScopes : public Scopes {
 public:
  explicit BatchScopes(const Batch& batch) {
    for (const auto& [key, blob] : batch.scopes) scopes_[key] = ReadObservations(blob);
  }

  Observations Load(const std::string& key) override { return scopes_[key]; }

 private:
  std::map<std::string, std::vector<Observation>> scopes_;
};

void Check(const Dag& dag) {
  for (const Vertex& vertex : dag.vertices) {
    if (vertex.duration_ms.value_or(0) < 0) std::abort();
  }
}

void Derive(const Batch& batch) {
  BatchScopes scopes(batch);
  for (const auto& [key, blob] : batch.scopes) {
    const ScopeType type = TypeOfScope(key);
    if (type == ScopeType::kTasks) {
      DeriveTasks(scopes, scopes.Load(key));
    } else if (type == ScopeType::kQuery) {
      const QueryLog log = DeriveQuery(scopes, std::string_view(key).substr(kQueryPrefix.size()));
      for (const Dag& dag : DeriveClientDags(scopes, log)) Check(dag);
    } else {
      Check(DeriveDag(scopes, key));
    }
  }
}

}  // namespace

void ReadText(std::string_view text) {
  static Scanner scanner;
  static BlockBuffer buffer;
  Batch batch;
  InputReport report;
  Attribution attribution("in", batch, report);
  TextStream stream(text);
  BlockReader reader(stream);
  for (bool last = false; !last; buffer.Shrink()) {
    Block block = reader.Next(buffer);
    last = block.last;
    // A copy of the exact size, so that ASan sees a read past the end.
    const std::vector<char> exact(block.text.begin(), block.text.end());
    block.text = {exact.data(), exact.size()};
    ScannedBlock scanned = scanner.Scan(block);
    for (const Record& record : scanned.batch.records()) {
      if (record.line < 0 || (!block.exported && record.line > scanned.lines)) std::abort();
      if (record.origin == Origin::kHistory && !record.id.has_application()) std::abort();
    }
    attribution.Add(scanned, block);
  }
  Derive(batch);
}

void WriteSeeds(Origin origin, std::initializer_list<std::string_view> seeds) {
  const char* folder = std::getenv("TEZLENS_FUZZ_SEEDS");
  if (folder == nullptr) return;
  int number = 0;
  const auto write = [&](std::string_view seed) {
    std::ofstream(folder + ("/seed-" + std::to_string(++number)), std::ios::binary) << seed << '\n';
  };
  for (const std::string_view seed : seeds) write(seed);
  for (const Message& message : Messages()) {
    if (message.origin != origin) continue;
    for (const Message::Sample& sample : message.samples) write(sample.text);
  }
}

}  // namespace tezlens::test
