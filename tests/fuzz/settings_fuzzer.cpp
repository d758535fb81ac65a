// Files of settings, and the search for credentials in any text.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "parsers/conf/conf_file.h"
#include "parsers/error.h"
#include "parsers/secrets/secrets.h"
#include "tests/fuzz/read_text.h"

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  tezlens::test::WriteSeeds(
      {"<configuration><property><name>a.b</name><value>1</value></property></configuration>",
       "+---+\n| set |\n+---+\n| tez.grouping.min-size=5 |\n| a.password=b |\n+---+\n",
       "set tez.grouping.max-size = 7; -- a\nSET hivevar:fs.s3a.secret.key='b;c';\nselect 1;",
       "create table t tblproperties ('hive.sql.dbcp.password'='a', \"token\" = \"b\\\"c\")",
       "jdbc:mysql://u:p@h/d?user=a&password=b;sig=c s3a://k:s@b --password d Bearer e.f.g",
       R"({"secret": "a", "b": {"apiKey":"c"}} Authorization: Basic YTpi aes_encrypt(a, 'k'))"});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tezlens;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  WithoutSecrets(text);
  SqlWithoutSecrets(text);
  DagNameWithoutSecrets(text);

  static const int kFile = memfd_create("settings", 0);
  if (ftruncate(kFile, 0) != 0 || pwrite(kFile, data, size, 0) < 0) std::abort();
  try {
    if (ReadConfFile("/proc/self/fd/" + std::to_string(kFile)).empty()) std::abort();
  } catch (const Error&) {
  }
  return 0;
}
