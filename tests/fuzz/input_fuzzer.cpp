#include <cstdlib>

#include "tests/fuzz/read_text.h"
#include "tests/parsers/input/pack.h"

namespace tezlens::test {
namespace {

// A small input can unpack to gigabytes, which is no fault.
constexpr size_t kMostText = 1 << 20;

std::vector<std::string> Seeds() {
  const std::string text = LogText(4);
  const Files files = {{"a", text}, {"d/", ""}, {"d/b.gz", Compress("gzip", text)}};
  const Files records = {{"container_1", ContainerValue({{"stderr", ""}, {"syslog", text}})},
                         {"container_2", ContainerValue(files)}};
  std::vector<std::string> seeds = {Utf16(text, false),
                                    Utf16(text, true),
                                    TFile("none", records, 50),
                                    TFile("none", records, 200, 1000),
                                    TFile("gz", records, 50),
                                    Pack("pax", files),
                                    Pack("gnutar", {{std::string(120, 'n'), text}}),
                                    Pack("zip", files),
                                    Pack("zip", files, "zip64"),
                                    Pack("zip", {{"z", Pack("zip", files)}}, "compression=store"),
                                    Pack("ustar", {{"t", TFile("none", records)}})};
  for (const char* codec : {"gzip", "zlib", "bzip2", "xz", "zstd", "snappy", "lz4"}) {
    seeds.push_back(Compress(codec, text) + Compress(codec, Pack("ustar", files)));
  }
  for (const char* codec : {"none", "gz"}) {
    const std::string ifile = IFile(codec, files);
    seeds.insert(seeds.end(), {ifile, ifile + "\n" + ifile.substr(32, 300)});
  }
  return seeds;
}

// The input's length chooses how it arrives and is read, so that seeds are ordinary files.
void Fuzz(const std::string& bytes) {
  Unpacker unpacker("in", StreamOver(bytes, bytes.size() % 3 == 0 ? 13 : SIZE_MAX));
  std::vector<char> buffer(bytes.size() % 5 == 0 ? 61 : 8192);
  const bool read_members = bytes.size() % 7 != 0;
  for (size_t total = 0; total < kMostText; total += 1000) {
    try {
      const std::optional<Member> member = unpacker.Next();
      if (!member) return;
      if (!member->name.starts_with("in")) std::abort();
      while (read_members && total < kMostText) {
        const size_t count = member->bytes->Read(buffer.data(), buffer.size());
        if (count == 0) break;
        if (count > buffer.size()) std::abort();
        total += count;
      }
    } catch (const Error& error) {
      if (error.cause().empty() || error.remedy().empty()) std::abort();
    }
  }
}

}  // namespace
}  // namespace tezlens::test

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  tezlens::test::WriteSeeds(tezlens::test::Seeds());
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  tezlens::test::Fuzz(std::string(reinterpret_cast<const char*>(data), size));
  return 0;
}
