#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <functional>
#include <random>
#include <thread>

#include "parsers/input/lookahead.h"
#include "parsers/input/tfile_index.h"
#include "parsers/input/window_budget.h"
#include "tests/parsers/input/pack.h"
#include "tests/support/files.h"

namespace tezlens::test::unpacker_test {
namespace {

using namespace std::string_literals;

testing::AssertionResult OneError(const Unpacked& result, std::string_view words,
                                  ExitCode code = kExitIo) {
  if (result.errors.size() == 1 && result.errors[0].code() == code &&
      result.messages().find(words) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "the errors are:\n" << result.messages();
}

// The text in three files, or three containers' files.
Files Thirds(const std::string& text) {
  const size_t third = text.size() / 3;
  return {{"a", text.substr(0, third)},
          {"b", text.substr(third, third)},
          {"c", text.substr(2 * third)}};
}

std::string Aggregate(const std::string& codec, const Files& files, size_t block_size = 0) {
  Files records;
  for (const auto& [name, text] : files) {
    records.emplace_back("container_" + name, ContainerValue({{"syslog", text}}));
  }
  return TFile(codec, records, 700, block_size);
}

struct Form {
  std::string name;
  std::function<std::string(const std::string&)> pack;
  /// How much text before a cut may be lost, because the codec decodes whole blocks.
  size_t block = 0;
  bool checksummed = true;
};

void PrintTo(const Form& form, std::ostream* out) { *out << form.name; }

Form Compressed(const std::string& codec, size_t block = 0, bool checksummed = true) {
  return {codec, [codec](const auto& text) { return Compress(codec, text); }, block, checksummed};
}

class EveryForm : public testing::TestWithParam<Form> {};

INSTANTIATE_TEST_SUITE_P(
    Input, EveryForm,
    testing::Values(
        Compressed("gzip"), Compressed("zlib"), Compressed("bzip2", 120'000), Compressed("xz"),
        Compressed("zstd", 128 << 10, false), Compressed("snappy", 8 << 10, false),
        Compressed("lz4", 8 << 10, false),
        Form{"ifile", [](auto& text) { return IFile("none", Thirds(text)); }, 0, false},
        Form{"ifile_gz", [](auto& text) { return IFile("gz", Thirds(text)); }},
        Form{"tar", [](auto& text) { return Pack("pax", Thirds(text)); }, 0, false},
        Form{"gnutar", [](auto& text) { return Pack("gnutar", Thirds(text)); }, 0, false},
        Form{"tar_gz", [](auto& text) { return Compress("gzip", Pack("ustar", Thirds(text))); }},
        Form{"zip", [](auto& text) { return Pack("zip", Thirds(text)); }},
        Form{"zip64", [](auto& text) { return Pack("zip", Thirds(text), "zip64"); }},
        Form{"zip_stored",
             [](auto& text) { return Pack("zip", Thirds(text), "compression=store"); }},
        Form{"tfile", [](auto& text) { return Aggregate("none", Thirds(text)); }, 0, false},
        Form{"tfile_gz", [](auto& text) { return Aggregate("gz", Thirds(text)); }},
        Form{"tfile_gz_one_block",
             [](auto& text) { return Aggregate("gz", Thirds(text), 1 << 30); }},
        Form{"gz_in_zip_in_tar",
             [](auto& text) {
               return Pack(
                   "ustar",
                   {{"z", Pack("zip", {{"g", Compress("gzip", text)}}, "compression=store")}});
             }}),
    [](const auto& info) { return info.param.name; });

TEST_P(EveryForm, GivesTheTextHoweverItArrivesAndIsRead) {
  for (const size_t lines : {0, 1, 200, 6000}) {
    const std::string text = LogText(lines);
    const std::string packed = GetParam().pack(text);
    for (const size_t step : {1, 7, 4097, 1 << 20}) {
      for (const size_t room : {1, 1000, 1 << 20}) {
        if (lines > 200 && (step < 100 || room < 100)) continue;
        const Unpacked result = Unpack(packed, step, room);
        ASSERT_EQ(result.messages(), "") << lines << " " << step << " " << room;
        ASSERT_TRUE(result.text() == text) << lines << " " << step << " " << room;
      }
    }
  }
}

TEST_P(EveryForm, CutAnywhereGivesWhatCameBeforeAndOneError) {
  const std::string text = LogText(6000);
  const std::string packed = GetParam().pack(text);
  std::mt19937 random(7);
  for (size_t round = 0; round < 100; ++round) {
    // Past the signature, at random, at a tar block's end, and at each of the last bytes.
    size_t cut = 300 + random() % (packed.size() - 300);
    if (round % 4 == 0) cut = std::max<size_t>(cut / 512 * 512, 512);
    if (round < 40) cut = packed.size() - 1 - round;
    const Unpacked result = Unpack(packed.substr(0, cut), 1000 + random() % 70'000);
    ASSERT_TRUE(OneError(result, "is truncated")) << cut << " of " << packed.size();
    ASSERT_TRUE(result.messages().starts_with("in"));
    ASSERT_TRUE(text.starts_with(result.text())) << cut;
    // The text is uniform, so a share of the bytes holds that share of it, headers aside.
    const size_t share = text.size() * cut / packed.size();
    ASSERT_GE(result.text().size() + GetParam().block + 16'000, share) << cut;
  }
}

TEST_P(EveryForm, AChangedByteSparesWhatCameBeforeAndIsReported) {
  const std::string text = LogText(6000);
  const std::string packed = GetParam().pack(text);
  std::mt19937 random(11);
  for (int round = 0; round < 40; ++round) {
    const size_t at = 300 + random() % (packed.size() - 300);
    std::string damaged = packed;
    damaged[at] = static_cast<char>(damaged[at] ^ (1 + random() % 255));
    const Unpacked result = Unpack(damaged);
    std::string before = Unpack(packed.substr(0, at)).text();
    // libarchive drops what it inflated from its last 4 KiB, and ISA-L costs the longest match.
    const size_t slack = GetParam().name.starts_with("zip") ? 40'000 : 258;
    before.resize(before.size() - std::min(before.size(), slack));
    const std::string after = result.text();
    const size_t same =
        std::mismatch(before.begin(), before.end(), after.begin(), after.end()).first -
        before.begin();
    EXPECT_EQ(same, before.size()) << at << "\n" << result.messages();
    if (GetParam().checksummed && result.text() != text) {
      ASSERT_FALSE(result.errors.empty()) << at;
    }
  }
}

TEST(InputCodecs, StreamsFollowEachOther) {
  for (const char* codec : {"gzip", "bzip2", "xz", "zstd"}) {
    const std::string packed =
        Compress(codec, LogText(300, 1)) + Compress(codec, "") + Compress(codec, LogText(2, 2));
    for (const size_t step : {1, 3, 1 << 20}) {
      const Unpacked result = Unpack(packed, step);
      EXPECT_EQ(result.messages(), "") << codec;
      EXPECT_EQ(result.text(), LogText(300, 1) + LogText(2, 2)) << codec;
    }
    const Unpacked result = Unpack(packed + "bytes that are no stream at all");
    EXPECT_EQ(result.text(), LogText(300, 1) + LogText(2, 2)) << codec;
    EXPECT_TRUE(OneError(result, "in is damaged")) << codec;
  }
}

TEST(InputCodecs, GzipChecksItsCrcAndAllowsPadding) {
  std::string packed = Compress("gzip", LogText(10));
  EXPECT_EQ(Unpack(packed + std::string(700, '\0')).messages(), "");
  packed[packed.size() - 6] ^= 1;
  const Unpacked result = Unpack(packed);
  EXPECT_EQ(result.text(), LogText(10));
  EXPECT_TRUE(OneError(result, "in is damaged"));
}

TEST(InputCodecs, AnInvalidMatchAddsNoBytesThatWereNeverWritten) {
  const std::string text = LogText(3000);
  const std::string packed = Compress("gzip", text);
  for (size_t at = 1000; at < 1200; ++at) {
    std::string damaged = packed.substr(0, 2000);
    damaged[at] ^= 0x55;
    for (const size_t step : {13, 1 << 20}) {
      ASSERT_EQ(Unpack(damaged, step).text().find_first_not_of(text), std::string::npos) << at;
    }
  }
}

TEST(InputCodecs, ReadsWhatTheUsualProgramsWrite) {
  const TempDir dir;
  const std::string text = LogText(500);
  dir.Write("día.log", text);
  for (const std::string command :
       {"gzip -c día.log", "bzip2 -c día.log", "xz -9 -c día.log", "zstd -q -19 < día.log",
        "tar cf - ./día.log | zstd -q", "zip -q - día.log | cat",
        "zip -q -Z bzip2 b.zip día.log && cat b.zip", "zip -q0 s.zip día.log && cat s.zip"}) {
    ASSERT_EQ(std::system(("cd " + dir.path() + " && (" + command + ") > out").c_str()), 0);
    for (const size_t step : {1, 1 << 20}) {
      const Unpacked result = Unpack(ReadFile(dir.path("out")), step);
      EXPECT_EQ(result.messages(), "") << command;
      const bool archive = command.starts_with("tar") || command.starts_with("zip");
      EXPECT_EQ(result.files, (Files{{archive ? "in!día.log" : "in", text}})) << command;
    }
  }
}

TEST(InputCodecs, RefusesAWindowBeyondTheLimit) {
  const TempDir dir;
  for (const auto& [command, remedy] : Files{{"zstd -q --long=27", "zstd -dc --long=31 FILE"},
                                             {"xz --lzma2=dict=96MiB,mf=hc3", "xz -dc FILE"}}) {
    ASSERT_EQ(std::system(("echo line | " + command + " > " + dir.path("out")).c_str()), 0);
    const Unpacked result = Unpack(ReadFile(dir.path("out")));
    EXPECT_TRUE(OneError(result, "and the limit is 80 MiB: " + remedy));
  }
}

TEST(InputCodecs, LargeWindowsTakeTurns) {
  std::atomic<int> holders = 0;
  const auto hold = [&holders] {
    for (int round = 0; round < 20; ++round) {
      WindowBudget budget;
      Window outer(budget, "in");
      outer.Need(9 << 20, "");
      Window inner(budget, "in");
      inner.Need(65 << 20, "");
      EXPECT_EQ(++holders, 1);
      std::this_thread::sleep_for(std::chrono::microseconds(200));
      --holders;
    }
  };
  std::vector<std::jthread> threads(6);
  for (std::jthread& thread : threads) thread = std::jthread(hold);
}

TEST(InputText, MarksAndUtf16ChangeNothing) {
  const std::string text = LogText(2000);
  for (const std::string& bytes : {"\xEF\xBB\xBF" + text, Utf16(text, false), Utf16(text, true),
                                   Compress("gzip", Utf16(text, false))}) {
    for (const size_t step : {1, 1 << 20}) {
      const Unpacked result = Unpack(bytes, step, 333);
      EXPECT_EQ(result.messages(), "");
      EXPECT_TRUE(result.text() == text);
    }
  }
  EXPECT_EQ(Unpack("\xFF\xFE\xE9\0\x3D\xD8\0\xDE\n\0"s, 1, 1).text(), "é😀\n");
}

TEST(InputText, BrokenUtf16GivesWhatCameBefore) {
  const Unpacked cut = Unpack(Utf16("one\n", false) + "t");
  EXPECT_EQ(cut.text(), "one\n");
  EXPECT_TRUE(OneError(cut, "in is truncated"));
  const Unpacked lone_surrogate = Unpack(Utf16("one\n", false) + "\0\xDCt\0"s);
  EXPECT_EQ(lone_surrogate.text(), "one\n");
  EXPECT_TRUE(OneError(lone_surrogate, "in is damaged"));
}

TEST(InputText, OddTextIsText) {
  for (const std::string& text :
       {""s, "x"s, "BZh9 is no bzip2\n"s, "PK is no zip\n"s, "{}\x01\n{\"a\":\"\xFF\x80\"}\x01\n"s,
        "\x1B[2K\x1B[1A\rMap 1\b\n"s, LogText(2) + std::string(9000, '\0') + LogText(2)}) {
    const Unpacked result = Unpack(text);
    EXPECT_EQ(result.messages(), "");
    EXPECT_EQ(result.files, (Files{{"in", text}}));
  }
}

TEST(InputText, PlainTextSaysWhereItStarts) {
  const auto offset = [](const std::string& bytes) {
    return Unpacker("in", StreamOver(bytes)).Next().value().plain_offset;
  };
  const std::string hole(200'000, '\0');
  EXPECT_EQ(offset("line\n"), 0);
  EXPECT_EQ(offset("\xEF\xBB\xBFline\n"), 3);
  EXPECT_EQ(offset(hole + "line\n"), hole.size());
  EXPECT_EQ(offset(Compress("gzip", "line\n")), std::nullopt);
  EXPECT_EQ(Unpack(hole + "line\n").text(), "line\n");
}

TEST(InputText, BinaryIsNothingFound) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    EXPECT_TRUE(OneError(Unpack(Noise(1000, seed)), "it is binary", kExitNothingFound));
  }
  for (const std::string& bytes : {std::string(5000, '\0'), Compress("gzip", Noise(9000)),
                                   ReadFile("/bin/sh"), "crc\0\0\0\2\0abcd"s}) {
    EXPECT_TRUE(OneError(Unpack(bytes), "it is binary", kExitNothingFound));
  }
}

TEST(InputText, EndlessZerosEnd) {
  Unpacker unpacker("in", OpenFile("/dev/zero"));
  EXPECT_THROW(unpacker.Next(), Error);
  EXPECT_FALSE(unpacker.Next());
}

TEST(InputText, AFirstShortLineDoesNotWaitForMore) {
  for (const std::string& sent : {"a\n"s,
                                  "\xEF\xBB\xBF"
                                  "a\n"s,
                                  Utf16("a\n", false), Compress("gzip", "a\n")}) {
    int reads = 0;
    Unpacker unpacker("in", StreamOf([&](char* buffer, size_t room) {
                        return ++reads == 1 ? sent.copy(buffer, room) : 0;
                      }));
    char buffer[100];
    EXPECT_EQ(unpacker.Next().value().bytes->Read(buffer, sizeof buffer), 2);
    EXPECT_EQ(reads, 1);
  }
}

TEST(InputFormats, UnreadOnesAreNamedWithARemedy) {
  for (const auto& [head, words] :
       Files{{"\x04\x22\x4D\x18", "lz4 -dc"},
             {"\xFF\x06\0\0sNaPpY"s, "snzip"},
             {"\x89LZO\0\r\n\x1A\n"s, "lzop -dc"},
             {Pack("7zip", {{"a", "line\n"}}), "7z x"},
             {Utf16(LogText(1), false).substr(2), "iconv"},
             {IFile("lzo", {{"c/a", LogText(9)}}), "lzo; none and gz are read: yarn logs"},
             {TFile("lzo", {}), "lzo; none and gz are read: yarn logs"},
             {Aggregate("lzo", {{"a", LogText(2000)}}), "lzo; none and gz are read: yarn logs"}}) {
    EXPECT_TRUE(OneError(Unpack(head), words));
  }
  EXPECT_TRUE(OneError(Unpack("SQLite format 3\0"s + Noise(500)), "--db", kExitNothingFound));
}

TEST(InputArchives, NestFourDeep) {
  std::string bytes = "line\n";
  for (const char* format : {"zip", "ustar", "zip", "ustar"}) {
    bytes = Compress("gzip", Pack(format, {{"d/", ""}, {"d/f", bytes}}));
  }
  EXPECT_EQ(Unpack(bytes).files, (Files{{"in!d/f!d/f!d/f!d/f", "line\n"}}));

  const Unpacked result = Unpack(Pack("zip", {{"deep", bytes}, {"next", "more\n"}}));
  EXPECT_TRUE(OneError(result, "in!deep!d/f!d/f!d/f: archives are nested more than 4 deep"));
  EXPECT_EQ(result.files, (Files{{"in!next", "more\n"}}));
}

TEST(InputArchives, CodecsNestFourDeep) {
  std::string bytes = "line\n";
  for (const char* codec : {"gzip", "xz", "zstd", "bzip2"}) bytes = Compress(codec, bytes);
  EXPECT_EQ(Unpack(bytes).text(), "line\n");
  EXPECT_TRUE(OneError(Unpack(Compress("gzip", bytes)), "compressed more than 4 deep"));
}

TEST(InputArchives, ABadMemberDoesNotStopTheOthers) {
  const Files files = {{"binary", Noise(100'000)},
                       {"cut.gz", Compress("gzip", LogText(9)).substr(0, 30)},
                       {"good", "line\n"}};
  for (const char* format : {"ustar", "zip"}) {
    const Unpacked result = Unpack(Pack(format, files));
    ASSERT_EQ(result.errors.size(), 2) << result.messages();
    EXPECT_EQ(result.errors[0].code(), kExitNothingFound);
    EXPECT_STREQ(result.errors[1].what(), "in!cut.gz is truncated");
    EXPECT_EQ(result.files.back(), (std::pair{"in!good"s, "line\n"s}));
  }
}

TEST(InputArchives, ReadingGoesOnAfterDamage) {
  const Files files = {{"a", LogText(900, 1)}, {"b", LogText(900, 2)}, {"c", LogText(900, 3)}};
  const std::string tar = Pack("ustar", files);
  const std::string zip = Pack("zip", files);
  const std::string tfile = Aggregate("none", files);
  const std::string tfile_gz = Aggregate("gz", files);
  for (const auto& [packed, at] : std::vector<std::pair<std::string, size_t>>{
           {tar, tar.find("b\0\0\0"s)},
           {zip, zip.find("PK\3\4", 1)},
           {zip, zip.find("PK\3\4", 1) + 70},
           {tfile, tfile.find("container_b") - 3},
           {tfile_gz,
            tfile_gz.find(Compress("zlib", files[1].second).substr(0, 2), tfile_gz.size() / 4)},
           {tfile_gz, tfile_gz.size() / 2}}) {
    const Unpacked result = Unpack(std::string(packed).replace(at, 8, 8, '\xFF'));
    EXPECT_TRUE(OneError(result, "is damaged")) << at;
    EXPECT_TRUE(result.files.front().second == files.front().second) << at;
    EXPECT_TRUE(result.files.back().second == files.back().second) << at;
  }
}

TEST(InputArchives, ACutInAMemberThatIsNotReadIsStillReported) {
  const std::string tar = Pack("ustar", {{"a.gz", Compress("gzip", Noise(20'000))}});
  const Unpacked result = Unpack(tar.substr(0, 10'000));
  ASSERT_FALSE(result.errors.empty());
  EXPECT_STREQ(result.errors.back().what(), "in is truncated");
}

TEST(InputArchives, MembersNeedNotBeRead) {
  const Files files = Thirds(LogText(9000));
  for (const std::string& packed :
       {Pack("ustar", files), Pack("zip", files), Aggregate("gz", files), IFile("gz", files)}) {
    Unpacker unpacker("in", StreamOver(packed));
    int members = 0;
    while (unpacker.Next()) ++members;
    EXPECT_EQ(members, 3);
  }
}

TEST(InputArchives, AnEncryptedMemberIsNamed) {
  const Unpacked result = Unpack(Pack("zip", {{"a", LogText(5)}}, "encryption=traditional"));
  EXPECT_TRUE(OneError(result, "in!a: it is encrypted"));
}

TEST(InputTFile, NumbersOfEverySize) {
  const auto read = [](const std::string& bytes) {
    Lookahead input(StreamOver(bytes));
    return ReadVLong("in", input);
  };
  EXPECT_EQ(read("\xE0"), -32);
  EXPECT_EQ(read("\xCC\x80"), 128);
  EXPECT_EQ(read("\xB8\x00"s), -5120);
  EXPECT_EQ(read("\xA9\x00\x01"s), 65537);
  EXPECT_EQ(read("\x8F\xFF\xFF\xFE"), -2);
  EXPECT_EQ(read("\x83\x7F\xFF\xFF\xFF"), INT32_MAX);
  EXPECT_EQ(read("\x87\x80\0\0\0\0\0\0\0"s), INT64_MIN);
  EXPECT_THROW(read("\x80"), Error);
  std::mt19937_64 random(3);
  for (int round = 0; round < 2000; ++round) {
    const int64_t value = static_cast<int64_t>(random()) >> (round % 64);
    ASSERT_EQ(read(VLong(value)), value);
  }
}

TEST(InputTFile, EachLogFileIsAMemberWhereverChunksEnd) {
  const Files records = {
      {"container_1", ContainerValue({{"stderr", ""}, {"syslog", LogText(3)}})},
      {"container_2", ""},
      {"container_3", ContainerValue({{"syslog.gz", Compress("gzip", LogText(4))}})}};
  for (const char* codec : {"none", "gz"}) {
    for (size_t chunk = 1; chunk < 40; ++chunk) {
      const Unpacked result = Unpack(TFile(codec, records, chunk));
      ASSERT_EQ(result.messages(), "");
      ASSERT_EQ(result.files, (Files{{"in!container_1/stderr", ""},
                                     {"in!container_1/syslog", LogText(3)},
                                     {"in!container_3/syslog.gz", LogText(4)}}));
    }
  }
}

TEST(InputTFile, AFileShorterThanStatedLosesNoText) {
  // What is left of the value is first shorter than the missing part, then longer.
  for (const size_t lines : {1, 50}) {
    std::string value = ContainerValue({{"stdout", LogText(20)}});
    value.resize(200);
    value += "Error aggregating log file. Log file : stdout\n";
    value += ContainerValue({{"syslog", LogText(lines, 2)}});
    const Unpacked result =
        Unpack(TFile("none", {{"c1", value}, {"c2", ContainerValue({{"syslog", "next\n"}})}}));
    EXPECT_TRUE(OneError(result, "in!c1 is damaged"));
    EXPECT_TRUE(result.text().ends_with(LogText(lines, 2) + "next\n"));
  }
}

TEST(InputTFile, BlocksFarBeyondDamageAreSpooled) {
  const Files files = {{"a", LogText(5)}, {"b", LogText(30'000, 2)}, {"c", LogText(5, 3)}};
  std::string packed = Aggregate("none", files);
  packed[packed.find("container_a") - 3] = '\0';
  const Unpacked result = Unpack(packed);
  EXPECT_TRUE(OneError(result, "in is damaged"));
  EXPECT_TRUE(result.text() == files[1].second + files[2].second);
}

}  // namespace
}  // namespace tezlens::test::unpacker_test
