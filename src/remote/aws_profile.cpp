#include "src/remote/aws_profile.h"

#include <pwd.h>
#include <re2/re2.h>
#include <unistd.h>

#include <filesystem>

#include "parsers/error.h"
#include "parsers/listing/partition_name.h"
#include "parsers/listing/text_reader.h"
#include "src/remote/environment.h"

namespace tezlens {
namespace {

using Sections = std::map<std::string, AwsSection>;

/// Expands $NAME, ${NAME}, ~ and ~USER, as the AWS CLI does in the paths of its files.
std::string Expanded(const std::string& path) {
  static const RE2 kVariable(R"((.*?)\$(?:(\w+)|\{(\w+)\}))", RE2::Latin1);
  re2::StringPiece rest(path);
  std::string expanded, before, bare, braced;
  while (RE2::Consume(&rest, kVariable, &before, &bare, &braced)) {
    expanded.append(before).append(Variable((bare.empty() ? braced : bare).c_str()));
  }
  expanded += rest;
  if (!expanded.starts_with('~')) return expanded;
  const std::string user = expanded.substr(1, expanded.find('/') - 1);
  std::string home = user.empty() ? Variable("HOME") : "";
  if (home.empty()) {
    const passwd* account = user.empty() ? getpwuid(getuid()) : getpwnam(user.c_str());
    if (account == nullptr) return expanded;
    home = account->pw_dir;
  }
  return home + expanded.substr(1 + user.size());
}

/// Calls `name_of` for the text between each pair of brackets. Sections that it names alike are
/// one.
Sections ReadAwsFile(const std::string& path, std::string (*name_of)(const std::string&)) {
  static const RE2 kSection(R"(\s*\[\s*(.*?)\s*\].*)");
  static const RE2 kSetting(R"((\s*)(\w+)\s*[=:]\s*(.*?)\s*)");
  Sections sections;
  std::error_code missing;
  if (!std::filesystem::exists(path, missing) || std::filesystem::is_directory(path, missing))
    return sections;
  ForEachText(path, [&](TextReader& text) {
    std::string section, indent, key, value, outer;
    size_t outer_indent = SIZE_MAX;
    while (const std::optional<std::string_view> read = text.NextLine()) {
      const std::string line(*read);
      if (RE2::FullMatch(line, kSection, &section)) {
        section = name_of(section);
        sections.try_emplace(section);
        outer_indent = SIZE_MAX;
      } else if (RE2::FullMatch(line, kSetting, &indent, &key, &value)) {
        key = AsciiLower(key);
        const bool nested = indent.size() > outer_indent;
        sections[section][nested ? outer + key : key] = value;
        if (!nested) {
          outer = value.empty() ? key + "." : "";
          outer_indent = indent.size();
        }
      }
    }
  });
  return sections;
}

/// "profile NAME", "services NAME" or "sso-session NAME", without quotes. Only the default profile
/// may go without the word.
std::string ConfigSectionName(const std::string& text) {
  static const RE2 kNamed(R"re((profile|services|sso-session)\s+["']?(.*?)["']?)re");
  std::string kind, name;
  if (RE2::FullMatch(text, kNamed, &kind, &name)) return kind + " " + name;
  return text == "default" ? "profile default" : "";
}

std::string AsWritten(const std::string& text) { return text; }

}  // namespace

std::string AwsProfile::operator[](const std::string& key) const {
  for (const AwsSection* section : {&credentials, &config}) {
    if (const auto found = section->find(key); found != section->end()) return found->second;
  }
  return "";
}

AwsProfile ReadAwsProfile(const std::string& chosen) {
  const std::string named =
      FirstOf({chosen, Variable("AWS_PROFILE"), Variable("AWS_DEFAULT_PROFILE")});
  const std::string name = FirstOf({named, "default"});
  Sections credentials = ReadAwsFile(
      Expanded(FirstOf({Variable("AWS_SHARED_CREDENTIALS_FILE"), "~/.aws/credentials"})),
      AsWritten);
  Sections config = ReadAwsFile(Expanded(FirstOf({Variable("AWS_CONFIG_FILE"), "~/.aws/config"})),
                                ConfigSectionName);
  if (!named.empty() && !credentials.contains(name) && !config.contains("profile " + name)) {
    throw Error("cannot find the AWS profile " + name,
                "credentials has no [" + name + "], and config has no [profile " + name + "]",
                "check --profile and AWS_PROFILE against `aws configure list-profiles`",
                kExitUsage);
  }
  AwsProfile profile{name, credentials[name], config["profile " + name]};
  profile.services = config["services " + profile["services"]];
  profile.sso_session = config["sso-session " + profile["sso_session"]];
  return profile;
}

AwsSection ReadLegacyAwsKeys() {
  AwsSection ec2 = ReadAwsFile(Expanded(Variable("AWS_CREDENTIAL_FILE")), AsWritten)[""];
  if (ec2.contains("awsaccesskeyid")) {
    return {{"aws_access_key_id", ec2["awsaccesskeyid"]},
            {"aws_secret_access_key", ec2["awssecretkey"]}};
  }
  const std::string named = Variable("BOTO_CONFIG");
  for (const char* usual : {"/etc/boto.cfg", "~/.boto"}) {
    AwsSection boto = ReadAwsFile(Expanded(FirstOf({named, usual})), AsWritten)["Credentials"];
    if (boto.contains("aws_access_key_id")) return boto;
  }
  return {};
}

std::string InAwsFolder(const std::string& name) { return Expanded("~/.aws/") + name; }

}  // namespace tezlens
