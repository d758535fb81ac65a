#pragma once

#include <deque>
#include <future>
#include <string>
#include <vector>

#include "src/fetch/file_choice.h"
#include "src/fetch/log_finder.h"
#include "src/remote/remote_store.h"

namespace tezlens {

/// The logs at a path of a store: that file, or the wanted files below that folder. Pages are asked
/// for ahead of their turn.
class FolderWalk : public LogFinder {
 public:
  /// Unless it `must_exist`, a path with nothing at it is no failure.
  FolderWalk(RemoteStore& store, std::string path, const Wanted& wanted, bool must_exist);

  std::optional<FoundLog> Next() override;
  bool left_out() const override { return left_out_; }

 private:
  struct Listing {
    Pager pager;
    std::future<ListPage> page;
  };

  void Begin();
  void Enter(const std::string& folder);
  void AskAhead();
  void TakePage();
  /// Moves the pager on, past what is not wanted. False after the last page.
  bool Advance(Pager& pager, const ListPage& page) const;
  void Add(const ListedObject& file);
  void Fail(const std::string& path, const Error& error);
  void End();

  RemoteStore& store_;
  std::string path_;  ///< With no '/' at its end.
  bool one_application_;
  bool must_exist_;
  FileChoice choice_;
  std::vector<Listing> listings_;  ///< The next one is last.
  std::deque<FoundLog> found_;
  /// What to give if nothing lies below the path.
  std::optional<FoundLog> otherwise_;
  /// Other users' folders are closed, which matters only if the one application is not found.
  std::vector<FoundLog> denied_;
  bool begun_ = false;
  bool found_application_ = false;
  bool left_out_ = false;
};

}  // namespace tezlens
