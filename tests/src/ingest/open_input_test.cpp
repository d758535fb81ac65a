// A plain file that is truncated while it is read, as by logrotate's copytruncate.

#include "src/ingest/open_input.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "tests/support/files.h"

namespace tezlens::open_input_test {
namespace {

constexpr std::string_view kLine =
    "2024-01-01 00:00:00,000 INFO [main] Number of split groups: 123456789\n";

class TruncatedFile : public testing::Test {
 protected:
  TruncatedFile() {
    std::string text;
    while (text.size() < 6 * kBlockBytes) text += kLine;
    path_ = dir_.Write("am.log", text);
    input_.report.name = "am.log";
    input_.reader.emplace(files_, InputFile{.path = path_, .size = text.size()}, "am.log", false,
                          bytes_);
  }

  /// False at the end of the input.
  bool Step() {
    ScannedInputBlock block = Scan(input_.reader.value().Next(buffer_), scanner_, buffer_);
    for (const Event& event : block.scanned.batch.events())
      EXPECT_EQ(event.fields.Number(Field::kGroups), 123456789);
    input_.Attribute(block);
    return !block.input.ends_input;
  }

  /// Reads to the end, which must have come after `bytes`.
  void ExpectCutAfter(size_t bytes) {
    while (Step()) continue;
    EXPECT_EQ(input_.report.records, bytes / kLine.size());
    EXPECT_TRUE(input_.report.damaged);
    ASSERT_EQ(input_.report.errors.size(), 1U);
    EXPECT_THAT(input_.report.errors[0].what(), testing::EndsWith("am.log"));
    EXPECT_THAT(input_.report.errors[0].cause(), testing::HasSubstr("truncated"));
  }

  test::TempDir dir_;
  std::string path_;
  std::atomic<uint64_t> bytes_ = 0;
  InputWalker files_{{}};
  OpenInput input_;
  Scanner scanner_;
  BlockBuffer buffer_;
};

TEST_F(TruncatedFile, BetweenTwoBlocksGivesThoseBefore) {
  Step();
  Step();
  std::filesystem::resize_file(path_, 0);
  ExpectCutAfter(2 * kBlockBytes);
}

TEST_F(TruncatedFile, InAPartThatIsReadGivesNoHalfNumber) {
  Step();
  const size_t size = (kBlockBytes / kLine.size() + 100) * kLine.size() - 4;
  std::filesystem::resize_file(path_, size);
  ExpectCutAfter(size);
}

}  // namespace
}  // namespace tezlens::open_input_test
