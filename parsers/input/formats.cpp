#include "parsers/input/formats.h"

#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>
#include <stdexcept>
#include <utility>
#include <vector>

#include "parsers/input/hadoop_blocks.h"
#include "parsers/input/ifile.h"

namespace tezlens {
namespace {

constexpr const char* kExtract = "7z x FILE -oFOLDER && tezlens explain FOLDER";

// The sizes of a block and of its first chunk, or of an empty block.
constexpr const char* kHadoopBlock = R"([\x00-\x7F]...\x00.{4}|\x00{4})";

template <auto kOpen>
std::unique_ptr<Container> WithoutBudget(std::string name, std::unique_ptr<Lookahead> input,
                                         WindowBudget& /*budget*/) {
  return kOpen(std::move(name), std::move(input));
}

// The first that matches wins.
const Format kFormats[] = {
    // Its hash may start as any other format does.
    {.signature = R"(.{0,31}[\x80-\xFF])", .confirms = EndsAsIFile, .container = OpenIFile},

    {.signature = R"(\x1F\x8B)", .codec = [](Window) { return GzipCodec(); }},
    {.signature = R"(\x78\x9C)", .codec = [](Window) { return ZlibCodec(); }},
    {.signature = R"(BZh[1-9](1AY&SY|\x17rE8P\x90))", .codec = Bzip2Codec},
    {.signature = R"(\xFD7zXZ\x00)", .codec = XzCodec},
    {.signature = R"(\x28\xB5\x2F\xFD|[\x50-\x5F]\x2A\x4D\x18)", .codec = ZstdCodec},
    {.signature = R"(\xFF\xFE)", .codec = [](Window) { return Utf16Codec("UTF-16LE"); }},
    {.signature = R"(\xFE\xFF)", .codec = [](Window) { return Utf16Codec("UTF-16BE"); }},

    {.signature = R"(PK\x03\x04|PK\x05\x06)", .container = WithoutBudget<OpenZip>},
    {.signature = R"(\xD1\x11\xD3\x68\x91\xB5\xD7\xB6\x39\xDF\x41\x40\x92\xBA\xE1\x50)",
     .container = WithoutBudget<OpenTFile>},
    {.signature = R"(.{257}ustar(\x00|  \x00))", .container = WithoutBudget<OpenTar>},

    {.signature = R"(\x04\x22\x4D\x18|\x02\x21\x4C\x18)",
     .description = "lz4 data that Hadoop did not frame",
     .remedy = "lz4 -dc FILE | tezlens explain"},
    {.signature = R"(\xFF\x06\x00\x00sNaPpY|\x82SNAPPY\x00)",
     .description = "snappy data that Hadoop did not frame",
     .remedy = "snzip -dc FILE | tezlens explain"},
    {.signature = R"(\x89LZO\x00)",
     .description = "lzop data",
     .remedy = "lzop -dc FILE | tezlens explain"},
    {.signature = R"(LZIP\x01)",
     .description = "lzip data",
     .remedy = "lzip -dc FILE | tezlens explain"},
    {.signature = R"(\x5D\x00\x00)",
     .description = "lzma data",
     .remedy = "xz -dc FILE | tezlens explain"},
    {.signature = R"(\x1F\x9D)",
     .description = "the output of compress",
     .remedy = "gzip -dc FILE | tezlens explain"},
    {.signature = R"(7z\xBC\xAF\x27\x1C)", .description = "a 7z archive", .remedy = kExtract},
    {.signature = R"(Rar!\x1A\x07)", .description = "a RAR archive", .remedy = kExtract},
    {.signature = R"(SEQ\x06.*ProtoMessageWritable)", .sequence_file = true},
    {.signature = R"(SQLite format 3\x00)",
     .description = "a SQLite database",
     .remedy = "if tezlens made it, give it as --db FILE",
     .code = kExitNothingFound},
    {.signature = R"(([\t\n\r -~]\x00){16})",
     .description = "UTF-16 text with no byte order mark",
     .remedy = "iconv -f UTF-16LE -t UTF-8 FILE | tezlens explain"},

    {.signature = kHadoopBlock, .confirms = StartsLz4Blocks, .codec = Lz4BlocksCodec},
    {.signature = kHadoopBlock, .confirms = StartsSnappyBlocks, .codec = SnappyBlocksCodec},
    // After the hash comes a zlib stream, a block of lzo, text, or the index.
    {.signature = R"(.{32}(\x78[\x01\x5E\x9C\xDA]|\x00[\x00-\x04]..\x00[\x00-\x04]|)"
                  R"([\t\n\r -~]{16}|[\t\n\r -~]{0,15}\xAC\xED\x00\x05))",
     .confirms = StartsWithHash,
     .container = OpenIFile},
};

constexpr size_t kLongestSignature = 265;
constexpr size_t kSample = 4096;

const Format* Match(Lookahead& input) {
  static const RE2::Set signatures = [] {
    RE2::Options options(RE2::Latin1);
    options.set_dot_nl(true);
    RE2::Set set(options, RE2::ANCHOR_START);
    for (const Format& format : kFormats) {
      if (set.Add(format.signature, nullptr) < 0) throw std::logic_error(format.signature);
    }
    if (!set.Compile()) throw std::logic_error("the signatures do not compile");
    return set;
  }();
  std::vector<int> matches;
  signatures.Match(input.buffered().substr(0, kLongestSignature), &matches);
  std::ranges::sort(matches);
  for (const int match : matches) {
    const Format& format = kFormats[match];
    if (format.confirms == nullptr || format.confirms(input)) return &format;
  }
  return nullptr;
}

// One byte in eleven of compressed data is such a control code. Text may hold 0x01, which separates
// history events, terminal codes, any byte above 0x7F, and a run of NULs where a write was lost.
bool LooksLikeText(std::string_view head) {
  size_t counted = 0;
  size_t controls = 0;
  uint8_t previous = 1;
  for (size_t i = 0; i < std::min(head.size(), kSample); ++i) {
    const uint8_t byte = head[i];
    const uint8_t before = std::exchange(previous, byte);
    // Beeline's csv2 quotes a row with a NUL at each end.
    if (byte == 0 && (before == 0 || before == '\n' || head.substr(i + 1).starts_with('\n') ||
                      head.substr(i + 1).starts_with('\r')))
      continue;
    ++counted;
    controls += byte < ' ' && byte != 1 && byte != '\x1B' && (byte < '\b' || byte > '\r');
  }
  return controls * 32 <= counted;
}

// No signature starts with a line of text, short of a tar whose first name holds a line break.
bool StartsWithLine(std::string_view head) {
  const size_t end = head.find_first_of("\r\n");
  return end != std::string_view::npos && end < head.find('\0') && LooksLikeText(head);
}

bool ReadMore(Lookahead& input, size_t enough) {
  const std::string_view head = input.buffered();
  return head.size() < enough && !StartsWithLine(head) && input.Fill(kSample);
}

}  // namespace

const Format* Recognise(Lookahead& input) {
  while (ReadMore(input, kLongestSignature)) {
    // Confirming a format may read on, and other signatures must see those bytes too.
    for (size_t seen = 0; seen < input.buffered().size();) {
      seen = input.buffered().size();
      if (const Format* format = Match(input)) return format;
    }
  }
  return nullptr;
}

bool IsText(Lookahead& input) {
  while (ReadMore(input, kSample)) {
  }
  return LooksLikeText(input.buffered());
}

}  // namespace tezlens
