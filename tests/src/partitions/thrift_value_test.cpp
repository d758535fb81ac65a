#include "src/partitions/thrift_value.h"

#include <gtest/gtest.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>

namespace tezlens::test::thrift_value_test {
namespace {

namespace thrift = apache::thrift;
using namespace std::string_literals;

ThriftValue ListOf(std::string bytes) {
  thrift::protocol::TBinaryProtocol in(std::make_shared<thrift::transport::TMemoryBuffer>(
      reinterpret_cast<uint8_t*>(bytes.data()), bytes.size()));
  return ThriftValue::Read(in, thrift::protocol::T_LIST);
}

TEST(ThriftValue, RefusesAListThatIsLongerThanItsBytes) {
  EXPECT_EQ(ListOf("\x0b\0\0\0\1\0\0\0\2ab"s).items().at(0).second.text(), "ab");
  // Of longs, so that the size in bytes would overflow an int.
  EXPECT_THROW(ListOf("\x0a\x2e\x2c\x0a\x2e"s), thrift::TException);
  EXPECT_THROW(ListOf("\x0a\xff\xff\xff\xff"s), thrift::TException);
}

}  // namespace
}  // namespace tezlens::test::thrift_value_test
