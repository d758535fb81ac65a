// The index is in the grammar of the Java Object Serialization Specification, chapter 6. Only what
// YARN's classes and Java's collections use of it is read.
#include "parsers/input/ifile_index.h"

#include <algorithm>
#include <deque>
#include <tuple>

#include "parsers/input/big_endian.h"

namespace tezlens {
namespace {

enum Tag : uint8_t {
  kNull = 0x70,
  kReference = 0x71,
  kClass = 0x72,
  kObject = 0x73,
  kString = 0x74,
  kBlockData = 0x77,
  kEndOfBlocks = 0x78,
  kLongString = 0x7C,
  kEnum = 0x7E,
};

constexpr uint64_t kFirstHandle = 0x7E0000;
constexpr uint8_t kHasWriteMethod = 1;
constexpr int kDeepest = 32;
constexpr size_t kMostClasses = 64;
constexpr size_t kMostFields = 64;
/// A file takes two or three.
constexpr size_t kMostHandles = 1 << 20;

struct Invalid {};

struct JavaClass {
  struct Member {
    char type;
    std::string_view name;
  };

  std::string_view name;
  bool has_write_method = false;
  std::vector<Member> members;
  const JavaClass* base = nullptr;
  bool complete = false;
};

/// What a back-reference can stand for. Other objects are never looked at twice.
struct Value {
  std::string_view text;
  const JavaClass* java_class = nullptr;
};

class IndexParser {
 public:
  explicit IndexParser(std::string_view bytes) : bytes_(bytes) {}

  IFileIndex Parse() {
    Require(bytes_.starts_with(kIFileIndexMagic));
    Take(4);
    TakeValue(0);
    Require(bytes_.empty() && !index_.codec.empty());
    std::ranges::sort(index_.files, {}, [](const IFileIndex::File& file) {
      return std::tie(file.offset, file.stored_size, file.container, file.name);
    });
    return std::move(index_);
  }

 private:
  static void Require(bool valid) {
    if (!valid) throw Invalid();
  }

  std::string_view Take(uint64_t size) {
    Require(size <= bytes_.size());
    const std::string_view taken = bytes_.substr(0, size);
    bytes_.remove_prefix(size);
    return taken;
  }

  uint64_t TakeNumber(size_t size) { return BigEndian(Take(size)); }
  std::string_view TakeUtf() { return Take(TakeNumber(2)); }

  Value Remember(Value value) {
    Require(handles_.size() < kMostHandles);
    return handles_.emplace_back(value);
  }

  Value TakeValue(int depth) {
    Require(++depth < kDeepest);
    switch (TakeNumber(1)) {
      case kNull:
        return {};
      case kReference: {
        const uint64_t handle = TakeNumber(4) - kFirstHandle;
        Require(handle < handles_.size());
        return handles_[handle];
      }
      case kString:
        return Remember({.text = TakeUtf()});
      case kLongString:
        return Remember({.text = Take(TakeNumber(8))});
      case kBlockData:
        Take(TakeNumber(1));
        return {};
      case kClass:
        return TakeClass(depth);
      case kEnum:
        TakeValue(depth);
        Remember({});
        return TakeValue(depth);
      case kObject:
        TakeObject(depth);
        return {};
      default:
        throw Invalid();
    }
  }

  /// What a class writes by a method of its own, as a collection does its items.
  void TakeAnnotation(int depth) {
    while (!bytes_.starts_with(kEndOfBlocks)) TakeValue(depth);
    Take(1);
  }

  Value TakeClass(int depth) {
    Require(classes_.size() < kMostClasses);
    JavaClass& taken = classes_.emplace_back();
    taken.name = TakeUtf();
    Take(8);  // serialVersionUID
    const Value value = Remember({.java_class = &taken});
    taken.has_write_method = (TakeNumber(1) & kHasWriteMethod) != 0;
    const uint64_t count = TakeNumber(2);
    Require(count <= kMostFields);
    for (uint64_t i = 0; i < count; ++i) {
      const char type = Take(1)[0];
      taken.members.push_back({type, TakeUtf()});
      if (type == 'L' || type == '[') TakeValue(depth);
    }
    TakeAnnotation(depth);
    taken.base = TakeValue(depth).java_class;
    Require(taken.base == nullptr || taken.base->complete);
    taken.complete = true;
    return value;
  }

  void TakeObject(int depth) {
    const JavaClass* java_class = TakeValue(depth).java_class;
    Require(java_class != nullptr && java_class->complete);
    Remember({});
    TakeMembers(*java_class, depth);
  }

  void TakeMembers(const JavaClass& of, int depth) {
    Require(depth < kDeepest);
    if (of.base != nullptr) TakeMembers(*of.base, depth + 1);
    IFileIndex::File file;
    for (const auto& [type, name] : of.members) {
      if (type == 'L' || type == '[') {
        const std::string_view text = TakeValue(depth).text;
        if (name == "compressName") index_.codec = text;
        if (name == "containerId") file.container = text;
        if (name == "fileName") file.name = text;
        continue;
      }
      const uint64_t number = TakeNumber(SizeOf(type));
      if (name == "startIndex") file.offset = number;
      if (name == "fileCompressedSize") file.stored_size = number;
      if (name == "fileSize") file.size = number;
    }
    if (of.has_write_method) TakeAnnotation(depth);
    if (of.name.ends_with("$IndexedFileLogMeta")) index_.files.push_back(file);
  }

  static size_t SizeOf(char type) {
    if (type == 'J' || type == 'D') return 8;
    if (type == 'I' || type == 'F') return 4;
    if (type == 'S' || type == 'C') return 2;
    Require(type == 'B' || type == 'Z');
    return 1;
  }

  std::string_view bytes_;
  std::deque<JavaClass> classes_;
  std::deque<Value> handles_;
  IFileIndex index_;
};

}  // namespace

std::optional<IFileIndex> ParseIFileIndex(std::string_view bytes) {
  try {
    return IndexParser(bytes).Parse();
  } catch (const Invalid&) {
    return std::nullopt;
  }
}

}  // namespace tezlens
