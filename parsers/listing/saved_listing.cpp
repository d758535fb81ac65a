#include "parsers/listing/saved_listing.h"

#include <re2/re2.h>

#include <array>
#include <cmath>

#include "parsers/error.h"
#include "parsers/listing/inventory.h"
#include "parsers/listing/json_listing.h"

namespace tezlens {
namespace {

constexpr const char* kRemedy =
    "save it with `aws s3 ls --recursive URL`, `hadoop fs -ls -R PATH` or `gsutil ls -l -r URL`";

/// A pattern for the fixed fields of a line, after any file name and line number from grep.
RE2 Fields(const std::string& pattern) { return {R"((?:\S*:)??\s*)" + pattern, RE2::Latin1}; }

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

 private:
  bool AwsLs(re2::StringPiece line) {
    static const RE2 kFields = Fields(
        R"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\s+(\d{1,18})(?:(\.\d) ([KMGTP])iB| Bytes?)?[ \t])");
    int64_t size = 0;
    std::string tenths;
    std::string unit;
    if (!RE2::Consume(&line, kFields, &size, &tenths, &unit)) return false;
    if (!unit.empty() && !Scale(size, tenths, unit)) return false;
    visit_(WithoutTrailingBlanks(line), size);
    return true;
  }

  bool HadoopLs(re2::StringPiece line) {
    static const RE2 kFields = Fields(R"(([-dl])[-rwxsStT]{9}\+?\s+(?:-|\d+)\s.*?\s(\d{1,18}))"
                                      R"((?:(\.\d)? ([KMGTP]))?\s+\d{4}-\d\d-\d\d \d\d:\d\d[ \t])");
    char kind = 0;
    int64_t size = 0;
    std::string tenths;
    std::string unit;
    if (!RE2::Consume(&line, kFields, &kind, &size, &tenths, &unit)) return false;
    if (!unit.empty() && !Scale(size, tenths, unit)) return false;
    if (kind == 'd') {
      visit_(std::string(line) + "/", 0);
    } else {
      visit_(WithoutTrailingBlanks(line), size);
    }
    return true;
  }

  /// An object has a size and a time. A prefix, a directory's header and a line listed without -l
  /// have the URL alone.
  bool GsutilLs(re2::StringPiece line) {
    static const RE2 kFields =
        Fields(R"((?:(\d{1,18})\s+\d{4}-\d\d-\d\dT[\d:]{8}Z\s+)?((?:gs|s3[an]?)://.*))");
    std::string size;
    re2::StringPiece url;
    if (!RE2::FullMatch(line, kFields, &size, &url)) return false;
    std::string_view path = WithoutTrailingBlanks(url);
    if (size.empty() && path.ends_with("/:")) path.remove_suffix(1);
    visit_(path, size.empty() ? std::nullopt : std::optional<int64_t>(std::stoll(size)));
    return true;
  }

  bool InventoryRow(re2::StringPiece line) {
    if (!ReadLoneInventoryRow(line, visit_)) return false;
    listing_.inventory = true;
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
    static const RE2 kTotal = Fields(R"((?:Total (?:Objects|Size): |TOTAL: |Found \d+ items|$))");
    static const RE2 kOneLevel = Fields("PRE ");
    static const RE2 kFailure = Fields(
        R"((?:aws: \[ERROR\]|An error occurred|fatal error|ls: |ERROR: |\w+Exception: |Unable to )"
        R"(locate credentials|Could not connect to|(?:Read|Connect) timeout on))");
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
    if (!is(kTotal)) listing_.unread.Add(text, line);
  }

  const EntryVisitor& visit_;
  SavedListing& listing_;
  size_t form_ = 0;  ///< The form of the last line, which is tried first.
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
  ForEachText(path, [&](TextReader& text) {
    bool truncated = false;
    while (true) {
      if (JsonIsNext(text)) {
        const JsonListing json = ReadJsonListing(text, counted);
        truncated = json.truncated;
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
  if (listing.entries == 0 && listing.unread.count > 0) {
    throw Error(path + " is not a listing",
                "no line is understood; the first is " + listing.unread.first, kRemedy);
  }
  return listing;
}

}  // namespace tezlens
