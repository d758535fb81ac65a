#pragma once

#include <initializer_list>
#include <string>

namespace tezlens {

/// An environment variable without trailing blanks, or "".
std::string Variable(const char* name);
/// The first value that is not empty, or "".
std::string FirstOf(std::initializer_list<std::string> values);
/// Whom Hadoop's own clients act as without Kerberos: HADOOP_USER_NAME, else the login.
std::string HadoopUser();

}  // namespace tezlens
