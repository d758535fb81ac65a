#include "src/remote/environment.h"

#include <pwd.h>
#include <unistd.h>

#include <cstdlib>

#include "parsers/listing/text_reader.h"

namespace tezlens {

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : std::string(WithoutTrailingBlanks(value));
}

std::string FirstOf(std::initializer_list<std::string> values) {
  for (const std::string& value : values) {
    if (!value.empty()) return value;
  }
  return "";
}

std::string HadoopUser() {
  if (std::string user = Variable("HADOOP_USER_NAME"); !user.empty()) return user;
  const passwd* login = getpwuid(geteuid());
  return login == nullptr ? std::to_string(geteuid()) : login->pw_name;
}

}  // namespace tezlens
