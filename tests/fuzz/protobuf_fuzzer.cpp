// An input is a SequenceFile, or messages with a mark between them, which are put into one.
#include <filesystem>
#include <protozero/pbf_writer.hpp>

#include "parsers/input/input.h"
#include "parsers/input/sequence_file.h"
#include "tests/fuzz/read_text.h"

namespace tezlens::test {
namespace {

constexpr std::string_view kMark = "\xFF\xFE\xFD\xFC";

std::string InSequenceFile(std::string_view messages) {
  std::string file = "SEQ\x06\x01k\x14ProtoMessageWritable" + std::string(2 + 4 + 16, '\0');
  while (!messages.empty()) {
    const std::string_view message = messages.substr(0, messages.find(kMark));
    messages.remove_prefix(std::min(messages.size(), message.size() + kMark.size()));
    std::string value;
    protozero::add_varint_to_buffer(&value, message.size());
    value += message;
    for (int shift = 24; shift >= 0; shift -= 8) file += static_cast<char>(value.size() >> shift);
    file += std::string(4, '\0') + value;
  }
  return file;
}

/// The real ones are too long to mutate well, since they hold every setting.
std::string HookMessage(const std::string& type, const std::string& key, const std::string& value) {
  std::string message;
  protozero::pbf_writer writer(message);
  writer.add_string(1, type);
  writer.add_string(2, "hive_20240102030405_713d9fad-ff80-40fc-ac4e-2931be7c30f0");
  writer.add_int64(3, 1704164645000);
  protozero::pbf_writer pair(writer, 50);
  pair.add_string(1, key);
  pair.add_string(2, value);
  pair.commit();
  return message + std::string(kMark);
}

std::vector<std::string> Seeds() {
  std::vector<std::string> seeds = {
      HookMessage("QUERY_SUBMITTED", "CONF", R"({"a.password":"b","tez.queue.name":"c"})") +
      HookMessage("QUERY_SUBMITTED", "QUERY", R"({"queryText":"select 1"})") +
      HookMessage("QUERY_COMPLETED", "PERF", R"({"compile":5,"TezRunDag":7})")};
  for (const auto& entry : std::filesystem::recursive_directory_iterator("tests/histories")) {
    if (!entry.is_regular_file() || entry.path().has_extension()) continue;
    const std::unique_ptr<Stream> bytes = OpenFile(entry.path());
    SequenceFile file("seed", *bytes);
    seeds.emplace_back();
    while (const std::optional<std::string> message = file.Next()) {
      if (seeds.back().size() + message->size() > 12000) seeds.emplace_back();
      seeds.back() += *message + std::string(kMark);
    }
  }
  seeds.push_back(InSequenceFile(seeds.front()));
  return seeds;
}

}  // namespace
}  // namespace tezlens::test

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  tezlens::test::WriteSeeds(tezlens::test::Seeds());
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  tezlens::test::ReadText(
      bytes.starts_with("SEQ\x06") ? std::string(bytes) : tezlens::test::InSequenceFile(bytes),
      true);
  return 0;
}
