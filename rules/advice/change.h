#pragma once

// Settings as a user gives them, and as the models take them.

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace tezlens {

struct Dag;
struct Vertex;

constexpr std::string_view kSplitMinSizeKey = "mapreduce.input.fileinputformat.split.minsize";
constexpr std::string_view kBlockSizeKey = "dfs.blocksize";
constexpr std::string_view kS3BlockSizeKey = "fs.s3a.block.size";
constexpr std::string_view kMapMemoryKey = "mapreduce.map.memory.mb";

// These bear on time and memory, and on no task count.
constexpr std::string_view kContainerReuseKey = "tez.am.container.reuse.enabled";
constexpr std::string_view kMinSourceFractionKey = "tez.shuffle-vertex-manager.min-src-fraction";
constexpr std::string_view kMaxSourceFractionKey = "tez.shuffle-vertex-manager.max-src-fraction";
constexpr std::string_view kJavaOptionsKey = "hive.tez.java.opts";
constexpr std::string_view kSortBufferKey = "tez.runtime.io.sort.mb";
constexpr std::string_view kUnorderedBufferKey = "tez.runtime.unordered.output.buffer.size-mb";
constexpr std::string_view kMapJoinKey = "hive.auto.convert.join";
constexpr std::string_view kMapJoinSizeKey = "hive.auto.convert.join.noconditionaltask.size";

/// Keys of rules/model/settings.h, with values as Tez takes them: plain numbers, true or false.
class SettingValues : public std::map<std::string, std::string, std::less<>> {
 public:
  SettingValues& Set(std::string_view key, std::string value);
  SettingValues& Set(std::string_view key, int64_t value);
  /// Sets a value of the AM's configuration, which the query may have overridden unseen.
  void Presume(std::string_view key, std::string value);
  bool Presumed(std::string_view key) const { return contains(key) && presumed_.contains(key); }
  /// True if the key has a value that is more than presumed.
  bool States(std::string_view key) const { return contains(key) && !presumed_.contains(key); }

  /// Each leaves `value` alone, and returns false, if the key is absent.
  bool Read(std::string_view key, int64_t& value) const;
  bool Read(std::string_view key, float& value) const;
  bool Read(std::string_view key, bool& value) const;

  /// "SET key=value;" for each, joined by `separator`.
  std::string Statements(std::string_view separator = " ") const;
  /// The same under the names that those statements use.
  SettingValues AsStatementsNameThem() const;
  /// The keys that SET refuses under SQL-standard authorization, unless an administrator adds them.
  std::set<std::string_view> NotWhitelisted() const;
  /// True if the AM reads one of the keys, which it does only when its session opens.
  bool NeedNewSession() const;

 private:
  std::set<std::string, std::less<>> presumed_;
};

/// What differs from the logged run.
struct Change {
  SettingValues set;
  std::optional<int64_t> headroom_mb;
};

/// The settings that the checks found logged for a vertex, and for the rest those in `known`.
SettingValues KnownSettings(const Vertex& vertex, const SettingValues& known);

/// `given`, and where that is silent what the DAG's history states of the settings for task counts.
SettingValues KnownSettings(const Dag& dag, const SettingValues& given);

/// The modelled setting that `key` or an alias of it names, or empty.
std::string_view ModelledKey(std::string_view key);
std::vector<std::string> ModelledKeys();

/// The modelled setting that `key` is most likely a slip for, or empty if none is close.
std::string_view NearestKey(std::string_view key);

/// `text` as Tez takes it: "256MB" becomes "268435456". Nothing if it is no value of the modelled
/// setting `key`.
std::optional<std::string> PlainValue(std::string_view key, std::string_view text);

/// What a modelled setting takes, for a message.
std::string_view ExpectedValue(std::string_view key);

}  // namespace tezlens
