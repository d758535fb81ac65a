// A plain file that is truncated while it is read, as by logrotate's copytruncate.

#include "src/ingest/job.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "tests/support/files.h"

namespace tezlens {
namespace {

constexpr std::string_view kLine =
    "2024-01-01 00:00:00,000 INFO [main] Number of split groups: 123456789\n";

class TruncatedFile : public testing::Test {
 protected:
  TruncatedFile() {
    std::string text;
    while (text.size() < 6 * kBlockBytes) text += kLine;
    path_ = dir_.Write("am.log", text);
    job_.report.name = "am.log";
    job_.reading.emplace(InputFile{.path = path_, .size = text.size()}, "am.log", false, bytes_);
  }

  Parcel Read() { return {job_.reading.value().Next(buffer_)}; }

  /// False at the end of the input.
  bool Finish(Parcel parcel) {
    job_.Scan(parcel, scanner_, buffer_);
    for (const Record& record : parcel.scanned.batch.records())
      EXPECT_EQ(record.fields.Number(Field::kGroups), 123456789);
    job_.Attribute(parcel);
    return !parcel.piece.ends_input;
  }

  bool Step() { return Finish(Read()); }

  /// Reads to the end, which must have come after `bytes`.
  void ExpectCutAfter(size_t bytes) {
    while (Step()) continue;
    EXPECT_EQ(job_.report.records, bytes / kLine.size());
    EXPECT_TRUE(job_.report.damaged);
    ASSERT_EQ(job_.report.errors.size(), 1U);
    EXPECT_THAT(job_.report.errors[0].what(), testing::EndsWith("am.log"));
    EXPECT_THAT(job_.report.errors[0].cause(), testing::HasSubstr("truncated"));
  }

  test::TempDir dir_;
  std::string path_;
  std::atomic<uint64_t> bytes_ = 0;
  Job job_;
  Scanner scanner_;
  BlockBuffer buffer_;
};

TEST_F(TruncatedFile, BetweenTwoBlocksGivesThoseBefore) {
  Step();
  Step();
  std::filesystem::resize_file(path_, 0);
  ExpectCutAfter(2 * kBlockBytes);
}

TEST_F(TruncatedFile, BeforeAMappedBlockIsScannedLosesThatBlock) {
  Step();
  Parcel parcel = Read();
  ASSERT_FALSE(buffer_.loan().text().empty());
  std::filesystem::resize_file(path_, kBlockBytes + 5000);
  Finish(std::move(parcel));
  ExpectCutAfter(kBlockBytes);
}

TEST_F(TruncatedFile, WithinTheLastPageOfABlockGivesNoHalfNumber) {
  Step();
  Parcel parcel = Read();
  std::filesystem::resize_file(path_, (2 * kBlockBytes / kLine.size() - 2) * kLine.size() - 4);
  Finish(std::move(parcel));
  ExpectCutAfter(kBlockBytes);
}

TEST_F(TruncatedFile, InAPartThatIsReadGivesNoHalfNumber) {
  Step();
  const size_t size = (kBlockBytes / kLine.size() + 100) * kLine.size() - 4;
  std::filesystem::resize_file(path_, size);
  ExpectCutAfter(size);
}

}  // namespace
}  // namespace tezlens
