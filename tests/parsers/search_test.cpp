// Each fast search and parser, against the plain way to the same result.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <charconv>
#include <random>

#include "parsers/byte_finder.h"
#include "parsers/log/literals.h"
#include "parsers/scan/scanner.h"
#include "parsers/text.h"
#include "parsers/varint.h"

namespace tezlens::search_test {
namespace {

using Hits = std::vector<std::pair<size_t, const Literal*>>;

Hits Found(LiteralFinder& finder, std::string_view text) {
  // A copy of the exact size, so that a sanitizer sees a read past either end.
  const std::vector<char> bytes(text.begin(), text.end());
  Hits hits;
  for (const LiteralFinder::Found& found : finder.Find({bytes.data(), bytes.size()}))
    hits.emplace_back(found.at, found.literal);
  return hits;
}

Hits FoundOneByOne(std::span<const Literal> literals, std::string_view text) {
  Hits hits;
  for (const Literal& literal : literals) {
    for (size_t at = 0; (at = text.find(literal.text, at)) != kNpos; ++at)
      hits.emplace_back(at, &literal);
  }
  std::ranges::sort(hits);
  return hits;
}

std::string RandomText(std::mt19937& random, size_t size, std::string_view alphabet) {
  std::string text(size, ' ');
  for (char& c : text) c = alphabet[random() % alphabet.size()];
  return text;
}

TEST(LiteralFinder, FindsEachLiteralAtEveryAlignmentAndEdge) {
  LiteralFinder finder;
  for (const Literal& literal : MessageLiterals()) {
    // Text is searched a kibibyte at a time, and what is left over word by word.
    for (size_t step = 0; step < 80; ++step) {
      const size_t before = step < 40 ? step : 950 + step;
      for (const size_t after : {0, 1, 2, 3, 50, 1100}) {
        const std::string text =
            std::string(before, '~').append(literal.text).append(std::string(after, '~'));
        ASSERT_EQ(std::ranges::count(Found(finder, text), std::pair(before, &literal)), 1) << text;
      }
    }
  }
}

TEST(LiteralFinder, NearMissesChangeItsAnchorsAndNotItsResults) {
  const std::span<const Literal> literals = MessageLiterals();
  LiteralFinder finder;
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    std::string text;
    for (const size_t size = random() % 30'000; text.size() < size;) {
      const std::string_view whole = literals[random() % literals.size()].text;
      text += random() % 8 == 0 ? whole : whole.substr(random() % 3, random() % whole.size());
    }
    ASSERT_EQ(Found(finder, text), FoundOneByOne(literals, text)) << round;
  }
}

TEST(LiteralFinder, LiteralsMayOverlapAndHoldEachOther) {
  constexpr std::string_view kAlphabet("\xff\0", 2);
  std::mt19937 random(2);
  for (int round = 0; round < 30; ++round) {
    std::vector<std::string> texts(20);
    std::vector<Literal> literals;
    for (std::string& text : texts) {
      text = RandomText(random, LiteralFinder::kShortest + random() % 6, kAlphabet);
      literals.push_back({text});
    }
    LiteralFinder finder(literals);
    for (const size_t size : {0, 6, 7, 39, 40, 41, 9000, 9000}) {
      const std::string text = RandomText(random, size, kAlphabet);
      ASSERT_EQ(Found(finder, text), FoundOneByOne(literals, text)) << round << ' ' << size;
    }
  }
}

TEST(LiteralFinder, CountsTheLineBreaksBeforeAnyPlace) {
  LiteralFinder finder;
  std::mt19937 random(6);
  for (const std::string_view alphabet : {"\n", "\nx", "\nabcdefghijklmnopqrstuvwxyz\x8a"}) {
    for (const size_t size : {0, 3, 4, 1031, 1032, 2500, 10'000}) {
      const std::string text = RandomText(random, size, alphabet);
      finder.Find(text);
      int64_t expected = 0;
      for (size_t at = 0; at <= size; expected += text[at++] == '\n' ? 1 : 0)
        ASSERT_EQ(finder.NewlinesBefore(at), expected) << size << ' ' << at;
    }
  }
}

TEST(LiteralFinder, RefusesALiteralThatItCouldMiss) {
  const std::vector<Literal> literals = {{"Map 1:"}};
  EXPECT_THROW(LiteralFinder{literals}, std::logic_error);
}

TEST(ByteFinder, AreThoseOfFind) {
  std::mt19937 random(3);
  for (size_t size = 0; size < 300; ++size) {
    const std::string text = RandomText(random, size, size % 2 == 0 ? "=a" : "=abcdefghijklmnopq");
    ByteFinder places(text, '=');
    for (size_t at = 0; (at = text.find('=', at)) != kNpos; ++at) ASSERT_EQ(places.Next(), at);
    EXPECT_EQ(places.Next(), kNpos);
    EXPECT_EQ(places.Next(), kNpos);
  }
}

TEST(Text, NewlinesAreCountedAtAnyLength) {
  std::mt19937 random(7);
  for (int round = 0; round < 50; ++round) {
    std::string text(random() % 10'000, '\n');
    for (char& c : text) c = random() % 50 < static_cast<unsigned>(round) ? 'x' : '\n';
    EXPECT_EQ(CountNewlines(text), static_cast<size_t>(std::ranges::count(text, '\n')));
  }
}

TEST(Text, IntegersAreReadAsFromCharsReadsThem) {
  std::mt19937 random(4);
  std::vector<std::string> texts = {"9223372036854775807", "9223372036854775808",
                                    "-9223372036854775808", "0000000000000000000000001"};
  while (texts.size() < 20'000)
    texts.push_back(RandomText(random, random() % 24, "01234567890123456789001122999-/:"));
  for (const std::string& text : texts) {
    int64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    const bool valid = error == std::errc();
    std::string_view rest = text;
    ASSERT_EQ(TakeInteger(rest), valid ? std::optional(number) : std::nullopt) << text;
    ASSERT_EQ(rest.data(), valid ? end : text.data()) << text;
  }
}

TEST(Varint, NumbersOfAnyLengthComeBackWhateverFollows) {
  std::mt19937_64 random(8);
  for (int round = 0; round < 20'000; ++round) {
    const int64_t number = static_cast<int64_t>(random()) >> round % 64;
    std::string bytes;
    PutNumber(bytes, number);
    const size_t size = bytes.size();
    const size_t more = random() % 10;
    bytes.append(more, static_cast<char>(random()));
    std::string_view rest = bytes;
    ASSERT_EQ(NumberSize(rest), size) << number;
    ASSERT_EQ(TakeNumber(rest), number);
    ASSERT_EQ(rest.size(), more) << number;
  }
}

TEST(Regexes, ACountIsCheckedForItsRange) {
  const ScannedBlock scanned = MessageMatcher().Match(
      "Number of split groups: 2000000000\nNumber of split groups: 3000000000\n"
      "Number of split groups: 1000000001\n");
  ASSERT_EQ(scanned.batch.events().size(), 2U);
  EXPECT_EQ(scanned.batch.events().back().fields.Number(Field::kGroups), 1'000'000'001);
  ASSERT_EQ(scanned.rejected.size(), 1U);
  EXPECT_EQ(scanned.rejected.front().line, 1);
}

}  // namespace
}  // namespace tezlens::search_test
