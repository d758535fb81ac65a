// Partition values by their column's type, and the DDL that follows from them.
#include "src/partitions/typed_value.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

#include "tests/support/cli.h"
#include "tests/support/files.h"

namespace tezlens::test::typed_value_test {
namespace {

struct Spelling {
  const char* type;
  const char* written;
  const char* stored;  ///< Null if it is not of the type.
};

TEST(TypedValue, IsSpeltAsHiveStoresIt) {
  for (const auto& [type, written, stored] :
       std::vector<Spelling>{{"int", "-0", "0"},
                             {"int", "+-1", nullptr},
                             {"int", "1.5", nullptr},
                             {"tinyint", "-128", "-128"},
                             {"tinyint", "128", nullptr},
                             {"decimal(5,2)", "001.500", "1.5"},
                             {"decimal(5,2)", "-.005", "-0.01"},
                             {"decimal(5,2)", "-0.004", "0"},
                             {"decimal(5,2)", "0.0009", "0"},
                             {"decimal(5,2)", "999.994", "999.99"},
                             {"decimal(5,2)", "999.995", nullptr},
                             {"decimal(5,2)", "NaN", nullptr},
                             {"decimal(5,2)", ".", nullptr},
                             {"decimal(3)", "1.5e2", "150"},
                             {"decimal", "1.23450", "1.2345"},
                             {"float", "0.1", "0.1"},
                             {"float", "1e39", nullptr},
                             {"double", "9999999", "9999999.0"},
                             {"double", "0.001", "0.001"},
                             {"double", "-0.00012", "-1.2E-4"},
                             {"double", "-0", "-0.0"},
                             {"double", "inf", nullptr},
                             {"boolean", "FALSE", "false"},
                             {"boolean", "f", nullptr},
                             {"date", "2024-2-29", "2024-02-29"},
                             {"date", "2023-02-29", nullptr},
                             {"timestamp", "2024-01-05T10:00", "2024-01-05 10:00:00"},
                             {"timestamp", "2024-01-05 24:00:00", nullptr},
                             {"varchar(2)", "東京都", "東京"},
                             {"char(3)", "a  b", "a"},
                             {"date", "__HIVE_DEFAULT_PARTITION__", "__HIVE_DEFAULT_PARTITION__"},
                             {"", "03", "03"}}) {
    EXPECT_EQ(CanonicalValue(type, written).value_or("none"), stored ? stored : "none")
        << type << " " << written;
  }
}

TEST(TypedValue, NumbersKeepTheirValue) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 2000; ++i) {
    const auto number = std::bit_cast<double>(random());
    if (std::isnormal(number)) {
      EXPECT_EQ(std::stod(CanonicalValue("double", fmt::format("{:.17g}", number)).value()),
                number);
    }
    const uint64_t thousandths = random() % 100000;
    const uint64_t hundredths = (thousandths + 5) / 10;
    EXPECT_EQ(
        CanonicalValue("decimal(9,2)", fmt::format("{}e-3", thousandths)),
        CanonicalValue("decimal", fmt::format("{}.{:02}", hundredths / 100, hundredths % 100)));
  }
}

/// The DDL for one directory and one known name, with no type given.
CliResult UntypedDdl(const std::string& directory, const std::string& known) {
  const TempDir dir;
  dir.Write("t/p=" + directory + "/f", "");
  return RunCli({"partitions", "recover", dir.path("t"), "--table", "t", "--known", "-", "--drop",
                 "--external"},
                "p=" + known + "\n");
}

using Pairs = std::vector<std::pair<std::string, std::string>>;

TEST(UntypedDdl, DropsNoNameThatCouldEqualADirectory) {
  for (const auto& [directory, known] :
       Pairs{{"2024-1-5", "2024-01-05"},
             {"2024-02-30", "2024-03-01"},
             {"2024-01-05 10%3A00%3A00", "2024-01-05"},
             {"2024-01-05 10%3A00%3A00", "2024-01-05 10%3A00%3A00.0"},
             {"1.50", "1.5"},
             {"1.555", "1.56"},
             {"1", "1.0"},
             {"16777217", "1.6777216E7"},
             {"True", "true"},
             {"1", "true"},
             {"abcdef", "abc"},
             {"S%C3%A3o", "São"}}) {
    const CliResult result = UntypedDdl(directory, known);
    EXPECT_EQ(result.status, 0) << directory;
    EXPECT_EQ(result.out.find("DROP"), std::string::npos) << directory;
  }
}

TEST(UntypedDdl, DropsWhatCannot) {
  for (const auto& [directory, known] : Pairs{{"10", "1"},
                                              {"20240105", "20240104"},
                                              {"1.56", "1.55"},
                                              {"2024-1-5", "2024-01-15"},
                                              {"abd", "abc"},
                                              {"ABC", "abc"}}) {
    EXPECT_NE(UntypedDdl(directory, known).out.find("DROP"), std::string::npos) << directory;
  }
}

TEST(UntypedDdl, DecodesUtf8EscapesAndSaysSo) {
  const CliResult result = UntypedDdl("S%C3%A3o%2541", "x");
  EXPECT_NE(result.out.find("(`p`='São%41')"), std::string::npos) << result.out;
  EXPECT_NE(result.err.find("its escapes are UTF-8"), std::string::npos);
  EXPECT_NE(UntypedDdl("S%E3o", "x").out.find("(`p`='São')"), std::string::npos);
}

}  // namespace
}  // namespace tezlens::test::typed_value_test
