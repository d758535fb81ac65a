#pragma once

#include <functional>
#include <map>
#include <string>

#include "src/share/sharer.h"
#include "src/store/reader.h"

namespace tezlens {

/// A database's runs as a command may show them: as they are, or as the copies of `--share`. A
/// command that reads only through this cannot print a name by mistake.
class ShownRuns {
 public:
  using DagVisitor = std::function<void(const Dag&)>;

  /// `sharer` is null unless the output is shared.
  ShownRuns(Database& database, Sharer* sharer) : database_(database), sharer_(sharer) {}

  /// These are as the functions of the same names in src/store.
  void ForEachDag(const Selection& selection, const DagVisitor& visit);
  void ForEachDagBefore(const Selection& selection, const DagVisitor& visit);
  void ForEachQueryWithoutDag(const Selection& selection,
                              const std::function<void(const Query&)>& visit);

  /// Reads a DAG again, by the id under which it was shown.
  void Visit(const std::string& shown_id, bool with_tasks, const DagVisitor& visit);
  /// The same with its tasks, and with all that a simulation needs.
  void VisitToSimulate(const std::string& shown_id, const DagVisitor& visit);

 private:
  void ReadAgain(const std::string& shown_id, bool with_tasks,
                 const std::function<void(Dag&)>& visit);
  void Show(const Dag& dag, const DagVisitor& visit);

  Database& database_;
  Sharer* sharer_;
  std::map<std::string, std::string> stored_ids_;  ///< Of those whose id is a pseudonym.
};

}  // namespace tezlens
