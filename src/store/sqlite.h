#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

struct sqlite3;
struct sqlite3_stmt;

namespace tezlens {

class Database;

struct Blob {
  std::string_view bytes;
};

/// A prepared statement. Bound text is not copied: it must outlive the last Step.
class Statement {
 public:
  Statement(Database& database, std::string_view sql);
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;
  ~Statement();

  /// Starts over with these parameters. Empty text and an empty optional are NULL.
  template <typename... Values>
  Statement& With(const Values&... values) {
    Reset();
    return Add(values...);
  }
  /// Binds the next parameters.
  template <typename... Values>
  Statement& Add(const Values&... values) {
    (Bind(values), ...);
    return *this;
  }
  /// True if there is a row.
  bool Step();
  template <typename... Values>
  void Run(const Values&... values) {
    With(values...).Step();
    Reset();
  }
  void Reset();

  /// Each binds the next parameter.
  void Bind(int64_t number);
  void Bind(double number);
  void Bind(std::string_view text);
  void Bind(Blob blob);
  template <std::integral T>
  void Bind(T number) {
    Bind(static_cast<int64_t>(number));
  }
  template <typename T>
  void Bind(const std::optional<T>& value) {
    value ? Bind(*value) : Bind(std::string_view());
  }

  /// Columns of the current row, valid until the next Step. A blob reads as text, and NULL as
  /// empty text.
  std::optional<int64_t> Integer(int column) const;
  std::string_view Text(int column) const;

  sqlite3_stmt* handle() const { return handle_; }

 private:
  Database& database_;
  sqlite3_stmt* handle_ = nullptr;
  int bound_ = 0;
};

/// A connection, for one thread at a time. Every failure is an Error that names the file.
class Database {
 public:
  /// `name` is what messages call it.
  Database(const std::string& uri, int flags, std::string name);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  void Execute(const std::string& sql);
  /// The statement for `sql`, prepared on first use. `sql` must be a literal.
  Statement& Cached(const char* sql);
  /// The same for one that `sql` makes. It is known by the addresses of `subject` and `verb`.
  template <typename Sql>
  Statement& Cached(const void* subject, const char* verb, const Sql& sql) {
    auto& of_subject = made_[subject];
    const auto known = of_subject.find(verb);
    return known != of_subject.end() ? known->second
                                     : of_subject.try_emplace(verb, *this, sql()).first->second;
  }
  /// The first column of the first row.
  std::optional<int64_t> Scalar(std::string_view sql);

  /// Another connection to its file.
  std::unique_ptr<Database> OpenAgain() const;
  /// Call it once, before the first write.
  void EnterWalMode();
  /// Copies all of the write-ahead log into the database, and cuts it to nothing. False if another
  /// connection still used it after a few seconds.
  bool EmptyLog();

  /// Throws the Error for the connection's last failure.
  [[noreturn]] void Fail() const;
  sqlite3* handle() const { return handle_.get(); }
  const std::string& name() const { return name_; }

 private:
  std::string name_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::unordered_map<const char*, Statement> statements_;
  std::unordered_map<const void*, std::unordered_map<const char*, Statement>> made_;
};

/// A write transaction, rolled back unless committed. It waits for other writers.
class Transaction {
 public:
  explicit Transaction(Database& database);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void Commit();

 private:
  Database& database_;
};

}  // namespace tezlens
