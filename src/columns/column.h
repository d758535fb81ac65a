#pragma once

// Each entity has one table of columns. It makes the entity's SQL table and view, its JSON and CSV,
// its part of docs/views.md, and the copy that `--share` shows.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "rules/facts.h"

namespace tezlens {

/// Takes one value at a time. Empty text is unknown.
class CellWriter {
 public:
  virtual ~CellWriter() = default;
  virtual void Integer(int64_t number) = 0;
  virtual void Real(float number) = 0;
  virtual void Text(std::string_view text) = 0;
  virtual void Flag(bool flag) { Integer(flag ? 1 : 0); }

  template <typename T>
  void Write(const T& value) {
    if constexpr (requires { value.has_value(); }) {
      value ? Write(*value) : Text({});
    } else if constexpr (std::is_enum_v<T>) {
      Text(Name(value));
    } else if constexpr (std::is_same_v<T, bool>) {
      Flag(value);
    } else if constexpr (std::is_integral_v<T>) {
      Integer(value);
    } else if constexpr (std::is_floating_point_v<T>) {
      Real(value);
    } else {
      Text(value);
    }
  }
};

/// What `--share` makes of a text.
enum class Sharing {
  kOmitted,
  kId,  ///< Kept if YARN or Tez made it.
  kQueryId,
  kUser,
  kQueue,
  kHost,
  kAlias,
  kFilter,
  kSql,
  kVertexName,  ///< Kept if Hive made it.
  kState,
  kTezWord,  ///< Kept if it is one of Tez's constants, such as BROADCAST.
  kPhase,
  kVersion,
  kFailure,  ///< Only well-known exceptions and messages are kept.
};

class TextSharer {
 public:
  virtual ~TextSharer() = default;
  virtual std::string Shared(Sharing sharing, const std::string& text) = 0;
  virtual Position Shared(const Position& position) = 0;
};

struct ColumnSpec {
  enum Type {
    kInteger,
    kReal,
    kText,
    kTime,    ///< Stored as epoch milliseconds, and shown in ISO 8601.
    kSource,  ///< A path. There are few and they are long, so each is stored once.
  };
  enum Form : unsigned { kTable = 1, kView = 2, kJson = 4, kCsv = 8, kAllForms = 15 };
  enum Origin {
    kOwn,
    kDag,     ///< It is the column of this name of the entity's DAG.
    kVertex,  ///< It is the name of the entity's vertex.
  };

  std::string_view name;
  std::string_view doc;
  Type type = kText;
  unsigned forms = kAllForms;
  Origin origin = kOwn;
  /// What the view shows, if not the stored value. Its own table is `t`.
  std::string_view sql;

  bool In(Form form) const { return (forms & form) != 0; }
};

template <typename Entity>
struct Column : ColumnSpec {
  void (*write)(const Entity&, CellWriter&) = nullptr;
  /// Null for a column that is computed: the shared copy's is computed from that copy.
  void (*share)(const Entity& from, Entity& to, Sharing, TextSharer&) = nullptr;
  Sharing sharing = Sharing::kOmitted;

  Column As(Type as) && { return type = as, *this; }
  Column Only(unsigned in) && { return forms = in, *this; }
  Column ShownAs(std::string_view expression) && { return sql = expression, *this; }
};

struct TableSpec {
  std::string_view table;  ///< Empty if the view has no rows of its own.
  std::string_view view;   ///< Empty if its rows are shown only through other views.
  std::string_view doc;
  /// Either the columns that identify a row, or the table whose rows each own a range of these.
  std::string_view key;
  const TableSpec* owner = nullptr;
  /// The view's FROM clause, if it is not just the owner, as `d`, joined to the table, as `t`.
  std::string from;
  std::string_view indexes;
  std::vector<ColumnSpec> specs;
};

template <typename Entity>
struct ColumnTable : TableSpec {
  ColumnTable(TableSpec spec, std::initializer_list<Column<Entity>> list)
      : TableSpec(std::move(spec)), columns(list) {
    specs.assign(list.begin(), list.end());
  }

  std::vector<Column<Entity>> columns;
};

/// The ways to define a column.
template <typename Entity>
struct ColumnsOf {
  template <auto... kPath>
  using TypeOf = std::remove_cvref_t<decltype((std::declval<Entity&>().*....*kPath))>;

  /// The member at the end of `kPath`. It holds no text, so `--share` keeps it.
  template <auto... kPath>
  static Column<Entity> Member(std::string_view name, std::string_view doc) {
    static_assert(!kHoldsText<TypeOf<kPath...>>, "say what --share does with this text");
    return Member<kPath...>(name, Sharing::kOmitted, doc);
  }

  template <auto... kPath>
  static Column<Entity> Member(std::string_view name, Sharing sharing, std::string_view doc) {
    return {{name, doc, TypeFor<TypeOf<kPath...>>()},
            [](const Entity& entity, CellWriter& out) { out.Write((entity.*....*kPath)); },
            [](const Entity& from, Entity& to, Sharing how, TextSharer& sharer) {
              Share((from.*....*kPath), (to.*....*kPath), how, sharer);
            },
            sharing};
  }

  /// `Value` is a lambda with no captures, of the entity.
  template <typename Value>
  static Column<Entity> Computed(std::string_view name, std::string_view doc, Value /*value*/) {
    return {{name, doc, TypeFor<std::remove_cvref_t<std::invoke_result_t<Value, const Entity&>>>()},
            [](const Entity& entity, CellWriter& out) { out.Write(Value()(entity)); }};
  }

  /// Only the view has it.
  static Column<Entity> Sql(std::string_view name, std::string_view doc, std::string_view sql) {
    return {{.name = name, .doc = doc, .forms = ColumnSpec::kView, .sql = sql}};
  }

  static Column<Entity> OfDag(std::string_view name) {
    return {{.name = name,
             .forms = ColumnSpec::kAllForms & ~ColumnSpec::kTable,
             .origin = ColumnSpec::kDag}};
  }

  static Column<Entity> OfVertex() {
    return {{.name = "vertex",
             .forms = ColumnSpec::kTable | ColumnSpec::kView,
             .origin = ColumnSpec::kVertex}};
  }

 private:
  template <typename T>
  static constexpr bool kHoldsText =
      std::is_convertible_v<T, std::string_view> || std::is_same_v<T, Fact<std::string>>;

  template <typename T>
  static constexpr ColumnSpec::Type TypeFor() {
    if constexpr (requires(T value) { value.has_value(); }) {
      return TypeFor<typename T::value_type>();
    } else {
      return std::is_integral_v<T>
                 ? ColumnSpec::kInteger
                 : (std::is_floating_point_v<T> ? ColumnSpec::kReal : ColumnSpec::kText);
    }
  }

  template <typename T>
  static void Share(const T& from, T& to, Sharing sharing, TextSharer& sharer) {
    if constexpr (std::is_same_v<T, std::string>) {
      to = sharer.Shared(sharing, from);
    } else if constexpr (std::is_same_v<T, SharedText>) {
      const std::string shared = sharer.Shared(sharing, std::string(from));
      to = shared == from ? from : SharedText(shared);
    } else if constexpr (std::is_same_v<T, Fact<std::string>>) {
      if (from) to = {sharer.Shared(sharing, *from), sharer.Shared(from.at)};
    } else if constexpr (requires { from.at.source; }) {
      if (from) to = {*from, sharer.Shared(from.at)};
    } else {
      to = from;
    }
  }
};

/// Copies each column of `from` that is a member, as `--share` may show it.
template <typename Entity>
void ShareColumns(const ColumnTable<Entity>& table, const Entity& from, Entity& to,
                  TextSharer& sharer) {
  for (const Column<Entity>& column : table.columns) {
    if (column.share != nullptr) column.share(from, to, column.sharing, sharer);
  }
}

}  // namespace tezlens
