#include "src/remote/location.h"

#include <re2/re2.h>

#include "parsers/error.h"
#include "parsers/listing/partition_name.h"

namespace tezlens {
namespace {

struct UrlParts {
  std::string_view scheme;
  std::string_view authority;
  std::string_view path;
};

UrlParts Split(std::string_view text) {
  const size_t slash = text.find('/');
  if (slash == std::string_view::npos || slash < 2 || text[slash - 1] != ':' ||
      text.find('=') < slash) {
    return {.path = text};
  }
  UrlParts parts{.scheme = text.substr(0, slash - 1), .path = text.substr(slash)};
  if (parts.path.starts_with("//")) {
    parts.authority = parts.path.substr(2, parts.path.find('/', 2) - 2);
    parts.path.remove_prefix(2 + parts.authority.size());
  }
  return parts;
}

std::string_view Unrooted(std::string_view path) {
  if (path.starts_with("./")) path.remove_prefix(1);
  return path.substr(path.starts_with('/') ? 1 : 0);
}

std::string_view WithoutPort(std::string_view authority) {
  return authority.substr(0, authority.find(':'));
}

}  // namespace

Location Location::Parse(std::string_view text) {
  const UrlParts parts = Split(text);
  Location location{AsciiLower(parts.scheme), std::string(parts.authority),
                    std::string(parts.path)};
  while (location.path.ends_with('/')) location.path.pop_back();
  if (location.is_s3() && !RE2::FullMatch(location.authority, R"(\w[\w.-]*)")) {
    // The URL is not repeated, as it may hold a secret.
    throw Error("cannot use the S3 URL", "what follows // is not a bucket's name",
                "write s3://BUCKET/PATH; keys go in the AWS variables, a server in --endpoint",
                kExitUsage);
  }
  return location;
}

bool Location::is_s3() const { return scheme == "s3" || scheme == "s3a" || scheme == "s3n"; }

bool Location::SharesScheme(const Location& other) const {
  return scheme == other.scheme || (is_s3() && other.is_s3()) || (is_local() && other.is_local());
}

std::string Location::url() const {
  if (scheme.empty()) return path;
  return scheme + (authority.empty() ? ":" : "://" + authority) + path;
}

std::string Location::key_prefix() const {
  return path.empty() ? "" : std::string(Unrooted(path)) + "/";
}

std::optional<std::string_view> Location::Below(std::string_view listed) const {
  const UrlParts parts = Split(listed);
  if (!authority.empty() && !parts.authority.empty() &&
      WithoutPort(authority) != WithoutPort(parts.authority)) {
    return std::nullopt;
  }
  const std::string_view root = Unrooted(path);
  const std::string_view rest = Unrooted(parts.path);
  if (root.empty()) return rest;
  if (!rest.starts_with(root) || rest.substr(root.size(), 1) != "/") return std::nullopt;
  return rest.substr(root.size() + 1);
}

}  // namespace tezlens
