#include "parsers/listing/saved_listing.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "parsers/error.h"
#include "parsers/listing/inventory.h"
#include "parsers/listing/json_listing.h"

namespace tezlens {
namespace {

constexpr const char* kRemedy =
    "save it with `aws s3 ls --recursive URL`, `hadoop fs -ls -R PATH` or `gsutil ls -l -r URL`";

/// A pattern for the fixed fields of a line, after any file name and line number from grep.
RE2 LinePattern(const std::string& pattern) { return {R"((?:\S*:)??\s*)" + pattern, RE2::Latin1}; }

/// So many lines that might be paths, with no line of another form among them, are paths.
constexpr size_t kMostHeldPaths = 1000;

void WidenPrefix(SavedListing& listing, std::string_view prefix) {
  if (!listing.prefix || prefix.size() < listing.prefix->size()) listing.prefix = prefix;
}

class LineReader {
 public:
  LineReader(const EntryVisitor& visit, SavedListing& listing) : visit_(visit), listing_(listing) {}

  void Read(const TextReader& text, std::string_view line) {
    static constexpr std::array kForms = {&LineReader::AwsLs, &LineReader::HadoopLs,
                                          &LineReader::GsutilLs, &LineReader::InventoryRow};
    for (size_t tried = 0; tried < kForms.size(); ++tried, form_ = (form_ + 1) % kForms.size()) {
      if ((this->*kForms[form_])(line)) return;
    }
    Other(text, line);
  }

  /// Settles whether the lines held back were paths, or titles and prompts around another form.
  void Finish() {
    const auto has_slash = [](const std::string& path) {
      return path.find('/') != std::string::npos;
    };
    if (listing_.paths_only && (listing_.entries > 0 || std::ranges::any_of(held_, has_slash))) {
      return VisitHeld();
    }
    if (listing_.unread.count == 0) listing_.unread.first = held_lines_.first;
    listing_.unread.count += held_lines_.count;
  }

 private:
  void Sized(std::string_view path, int64_t size) {
    listing_.paths_only = false;
    visit_(path, size);
  }

  void VisitHeld() {
    for (const std::string& path : held_) visit_(path, std::nullopt);
    held_.clear();
    held_lines_ = {};
  }

  /// Prompts, titles and log lines have a blank before any '/' or '=', or start with a date. So has
  /// a relative path whose first name holds a blank, but that one cannot be in a partition.
  bool Path(const TextReader& text, std::string_view line) {
    static const RE2 kOtherText(R"(^(?:[^/=]*\s|\d+/\d\d/\d\d |[^/=]*@.*[$#] )|\x00)", RE2::Latin1);
    line = WithoutLeadingBlanks(WithoutTrailingBlanks(line));
    if (!listing_.paths_only || RE2::PartialMatch(line, kOtherText)) return false;
    held_.emplace_back(line);
    held_lines_.Add(text, line);
    if (held_.size() == kMostHeldPaths) VisitHeld();
    return true;
  }

  bool AwsLs(re2::StringPiece line) {
    static const RE2 kFields = LinePattern(
        R"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\s+(\d{1,18})(?:(\.\d) ([KMGTP])iB| Bytes?)?[ \t])");
    int64_t size = 0;
    std::string tenths;
    std::string unit;
    if (!RE2::Consume(&line, kFields, &size, &tenths, &unit)) return false;
    if (!unit.empty() && !Scale(size, tenths, unit)) return false;
    Sized(WithoutTrailingBlanks(line), size);
    return true;
  }

  bool HadoopLs(re2::StringPiece line) {
    static const RE2 kFields =
        LinePattern(R"(([-dl])[-rwxsStT]{9}\+?\s+(?:-|\d+)\s.*?\s(\d{1,18}))"
                    R"((?:(\.\d)? ([KMGTP]))?\s+\d{4}-\d\d-\d\d \d\d:\d\d[ \t])");
    char kind = 0;
    int64_t size = 0;
    std::string tenths;
    std::string unit;
    if (!RE2::Consume(&line, kFields, &kind, &size, &tenths, &unit)) return false;
    if (!unit.empty() && !Scale(size, tenths, unit)) return false;
    // Every directory has a line of its own, except the one that was listed.
    const std::string_view path = line;
    WidenPrefix(listing_, path.substr(0, path.rfind('/') + 1));
    if (kind == 'd') {
      Sized(std::string(line) + "/", 0);
    } else {
      Sized(WithoutTrailingBlanks(line), size);
    }
    return true;
  }

  /// An object has a size and a time. A prefix, a directory's header and a line listed without -l
  /// have the URL alone.
  bool GsutilLs(re2::StringPiece line) {
    static const RE2 kFields =
        LinePattern(R"((?:(\d{1,18})\s+\d{4}-\d\d-\d\dT[\d:]{8}Z\s+)?((?:gs|s3[an]?)://.*))");
    std::string size;
    re2::StringPiece url;
    if (!RE2::FullMatch(line, kFields, &size, &url)) return false;
    std::string_view path = WithoutTrailingBlanks(url);
    if (size.empty() && path.ends_with("/:")) path.remove_suffix(1);
    size.empty() ? visit_(path, std::nullopt) : Sized(path, std::stoll(size));
    return true;
  }

  bool InventoryRow(re2::StringPiece line) {
    if (!ReadLoneInventoryRow(line, visit_)) return false;
    listing_.inventory = true;
    listing_.paths_only = false;
    return true;
  }

  bool Scale(int64_t& size, const std::string& tenths, const std::string& unit) {
    if (size > 1024) return false;
    const int power = static_cast<int>(std::string_view("KMGTP").find(unit)) + 1;
    const double number =
        static_cast<double>(size) + (tenths.empty() ? 0 : (tenths[1] - '0') / 10.);
    size = std::llround(std::ldexp(number, 10 * power));
    listing_.rounded_sizes = true;
    return true;
  }

  void Other(const TextReader& text, std::string_view line) {
    static const RE2 kTotal =
        LinePattern(R"((?:Total (?:Objects|Size): |TOTAL: |Found \d+ items|$))");
    static const RE2 kOneLevel = LinePattern("PRE ");
    static const RE2 kFailure = LinePattern(
        R"((?:aws: \[ERROR\]|An error occurred|fatal error|ls: |ERROR: |\w+Exception: |Unable to )"
        R"(locate credentials|Could not connect to|(?:Read|Connect) timeout on|find: |)"
        R"([\d/]{10} [\d:]{8} (?:ERROR|CRITICAL|(?:NOTICE: )?Failed to)))");
    const auto is = [&](const RE2& pattern) {
      re2::StringPiece rest(line);
      return RE2::Consume(&rest, pattern);
    };
    if (is(kOneLevel)) {
      throw Error("cannot use " + text.position(), "it lists one level only", kRemedy);
    }
    if (is(kFailure)) {
      throw Error("the saved listing failed",
                  text.position() + ": " + std::string(line.substr(0, 200)),
                  "mend that, and list again");
    }
    if (!is(kTotal) && !Path(text, line)) listing_.unread.Add(text, line);
  }

  const EntryVisitor& visit_;
  SavedListing& listing_;
  size_t form_ = 0;                ///< The form of the last line, which is tried first.
  std::vector<std::string> held_;  ///< Lines that may be paths.
  UnreadLines held_lines_;
};

bool JsonIsNext(TextReader& text) {
  static const RE2 kStart(R"(^[ \t]*(?:\{\s*["}]|\[\s*[{\]]))", RE2::Latin1);
  const std::string_view ahead = text.Ahead(256).substr(0, 256);
  const std::string_view start = WithoutLeadingBlanks(ahead);
  return (start.starts_with('{') || start.starts_with('[')) && RE2::PartialMatch(ahead, kStart);
}

}  // namespace

SavedListing ReadSavedListing(const std::string& path, const EntryVisitor& visit) {
  SavedListing listing;
  const EntryVisitor counted = [&](std::string_view entry, std::optional<int64_t> size) {
    ++listing.entries;
    visit(entry, size);
  };
  LineReader lines(counted, listing);
  bool first_page = true;
  ForEachText(path, [&](TextReader& text) {
    bool truncated = false;
    while (true) {
      if (JsonIsNext(text)) {
        const JsonListing json = ReadJsonListing(text, counted);
        truncated = json.truncated;
        listing.paths_only = false;
        if (json.prefix) WidenPrefix(listing, *json.prefix);
        if (first_page) listing.start_after = json.start_after;
        first_page = false;
        if (json.manifest) ReadInventory(path, *json.manifest, counted);
        listing.inventory |= json.manifest.has_value();
      } else if (const std::optional<std::string_view> line = text.NextLine()) {
        lines.Read(text, *line);
      } else {
        break;
      }
    }
    if (truncated) {
      throw Error(text.name() + " is an incomplete listing", "it ends by pointing to a next page",
                  "list again without --max-items, --max-keys or --no-paginate");
    }
  });
  lines.Finish();
  if (listing.entries == 0 && listing.unread.count > 0) {
    throw Error(path + " is not a listing",
                "no line is understood; the first is " + listing.unread.first, kRemedy);
  }
  return listing;
}

}  // namespace tezlens
