#include "src/store/packed_scope.h"

#include <gtest/gtest.h>

#include <random>

#include "parsers/error.h"

namespace tezlens::test::packed_scope_test {
namespace {

constexpr const char* kTasks = "dag_1700000000000_0007_1/tasks/0";

TEST(PackedScope, AnyBlobComesBack) {
  std::mt19937 random(1);
  for (size_t size = 1; size < 100'000; size += 1 + size / 2) {
    std::string blob(size, '\0');
    for (size_t i = 1; i < size; ++i) blob[i] = static_cast<char>(random() % (1 + size % 5));
    EXPECT_EQ(UnpackedScope(PackedScope(kTasks, blob)), blob) << size;
    EXPECT_EQ(UnpackedScope(blob), blob) << size;
  }
}

TEST(PackedScope, OneThatIsCutIsAnError) {
  const std::string packed = PackedScope(kTasks, std::string(5000, '\0'));
  ASSERT_LT(packed.size(), 100U);
  for (size_t size = 2; size < packed.size(); ++size)
    EXPECT_THROW(UnpackedScope(packed.substr(0, size)), Error) << size;
}

}  // namespace
}  // namespace tezlens::test::packed_scope_test
