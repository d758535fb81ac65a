#include "tests/fuzz/read_text.h"

#include <cstdlib>
#include <fstream>

#include "parsers/log/message.h"
#include "parsers/scan/blocks.h"
#include "parsers/scan/scanner.h"
#include "src/derive/dag.h"
#include "src/derive/scope_rows.h"
#include "src/ingest/attribution.h"
#include "tests/support/derived.h"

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

void Check(const Dag& dag) {
  for (const Vertex& vertex : dag.vertices) {
    if (vertex.duration_ms.value_or(0) < 0) std::abort();
  }
}

void Derive(const Batch& batch) {
  for (const auto& [key, blob] : batch.scopes) {
    BatchScopes scopes(batch);
    DeriveRows(scopes, key);
    if (TypeOfScope(key) != ScopeType::kTasks && TypeOfScope(key) != ScopeType::kContainers)
      Check(DeriveDag(scopes, key));
  }
}

}  // namespace

void ReadText(std::string_view text, bool sequence_file) {
  static Scanner scanner;
  static BlockBuffer buffer;
  Batch batch;
  InputReport report;
  Attribution attribution("in", batch, report);
  TextStream stream(text);
  BlockReader reader(Member{.name = "in", .bytes = &stream, .sequence_file = sequence_file});
  for (bool last = false; !last; buffer.Shrink()) {
    Block block = reader.Next(buffer);
    last = block.last;
    // A copy of the exact size, so that ASan sees a read past the end.
    const std::vector<char> exact(block.text.begin(), block.text.end());
    block.text = {exact.data(), exact.size()};
    ScannedBlock scanned = scanner.Scan(block);
    for (const Event& event : scanned.batch.events()) {
      if (event.line < 0 || (!block.exported && event.line > scanned.lines)) std::abort();
    }
    attribution.Add(scanned, block);
  }
  Derive(batch);
}

void WriteSeeds(const std::vector<std::string>& seeds) {
  static int number = 0;
  const char* folder = std::getenv("TEZLENS_FUZZ_SEEDS");
  if (folder == nullptr) return;
  for (const std::string& seed : seeds)
    std::ofstream(folder + ("/seed-" + std::to_string(++number)), std::ios::binary) << seed;
}

void WriteMessageSeeds() {
  for (const Message& message : Messages()) {
    for (const Message::Sample& sample : message.samples)
      WriteSeeds({std::string(sample.text) + "\n"});
  }
}

}  // namespace tezlens::test
