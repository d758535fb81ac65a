#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "parsers/error.h"
#include "parsers/listing/partition_name.h"
#include "parsers/listing/saved_listing.h"
#include "parsers/listing/show_partitions.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tezlens;
  static const int kFile = memfd_create("listing", 0);
  const std::string path = "/proc/self/fd/" + std::to_string(kFile);
  if (ftruncate(kFile, 0) != 0 || pwrite(kFile, data, size, 0) < 0) std::abort();
  try {
    ReadSavedListing(path, [](std::string_view /*entry*/, std::optional<int64_t> bytes) {
      if (bytes.value_or(0) < 0) std::abort();
    });
  } catch (const Error&) {
  }
  try {
    ReadShowPartitions(path, [](std::string_view name) {
      if (!ParsePartitionKey(name)) std::abort();
    });
  } catch (const Error&) {
  }
  return 0;
}
