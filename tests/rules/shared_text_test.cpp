#include "rules/shared_text.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace tezlens::test::shared_text_test {
namespace {

TEST(SharedText, ActsAsAStringThroughAnyCopiesAndAssignments) {
  std::mt19937 random(1);
  std::vector<SharedText> texts(8);
  std::vector<std::string> strings(texts.size());
  for (int step = 0; step < 2000; ++step) {
    const size_t to = random() % texts.size();
    const size_t from = random() % texts.size();
    if (random() % 3 == 0) {
      texts[to] = strings[to] = std::string(random() % 40, static_cast<char>('a' + step % 3));
    } else {
      texts[to] = texts[from];
      strings[to] = strings[from];
      ASSERT_EQ(texts[to].view().data(), texts[from].view().data());
    }
    ASSERT_EQ(texts[to].view(), strings[to]);
    ASSERT_EQ(texts[to].empty(), strings[to].empty());
    ASSERT_EQ(texts[to] < texts[from], strings[to] < strings[from]);
    ASSERT_EQ(texts[to] == texts[from], strings[to] == strings[from]);
  }
}

}  // namespace
}  // namespace tezlens::test::shared_text_test
