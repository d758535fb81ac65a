// The columns of the steps from an AM's headroom to a vertex's task count.

#include "src/columns/tables.h"
#include "src/format/time.h"

namespace tezlens {
namespace {

using enum ColumnSpec::Form;
using enum ColumnSpec::Type;

std::string_view SourceOf(const Position& at) {
  return at.source ? *at.source : std::string_view();
}
std::optional<int64_t> LineOf(const Position& at) {
  return at.source ? std::optional(at.line) : std::nullopt;
}

}  // namespace

const ColumnTable<Grouping>& GroupingColumns() {
  using C = ColumnsOf<Grouping>;
  using G = Grouping;
  static const ColumnTable<Grouping> kColumns(
      {.table = "grouping_rows",
       .view = "groupings",
       .doc = "A row is a call of Tez's grouper.",
       .owner = &DagColumns()},
      {
          C::OfDag("dag_id"),
          C::OfVertex(),
          C::Member<&G::bucket>("bucket", "Its DAG, its vertex and Hive's source group"),
          C::Member<&G::input_splits>("input_splits", ""),
          C::Member<&G::estimated_tasks>(
              "estimated_tasks", "The splits that it got, and the groups that Hive asked for"),
          C::Member<&G::desired_splits>("desired_splits",
                                        "The groups that it wanted, within its size limits"),
          C::Member<&G::total_length>("total_length", ""),
          C::Member<&G::length_per_group>("length_per_group", "The lengths that it packed by"),
          C::Computed("created", "The groups that it made",
                      [](const G& g) -> const Number& { return g.Made(); }),
      });
  return kColumns;
}

const ColumnTable<Pruning>& PruningColumns() {
  using C = ColumnsOf<Pruning>;
  using P = Pruning;
  static const ColumnTable<Pruning> kColumns(
      {.table = "pruning_rows",
       .view = "pruning",
       .doc = "A row is a scan whose partitions were pruned.",
       .owner = &DagColumns()},
      {
          C::OfDag("query_id"),
          C::OfDag("dag_id"),
          C::OfVertex(),
          C::Member<&P::alias>("alias", Sharing::kAlias, "Its query, DAG, vertex and table alias"),
          C::Member<&P::kind>("kind", "`compile` or `dynamic`"),
          C::Member<&P::filter>("filter", Sharing::kFilter,
                                "The partition filter, where Hive logs it"),
          C::Member<&P::directories_kept>("directories_kept", ""),
          C::Member<&P::directories_pruned>("directories_pruned",
                                            "Only dynamic pruning logs the second"),
          C::Member<&P::waited_ms>("waited_ms", "How long it waited for the values to prune by"),
          C::Computed("source", "", [](const P& p) { return SourceOf(p.at); }).Only(kJson),
          C::Computed("line", "", [](const P& p) { return LineOf(p.at); }).Only(kJson),
      });
  return kColumns;
}

const ColumnTable<Step>& CheckColumns() {
  using C = ColumnsOf<Step>;
  static const ColumnTable<Step> kColumns(
      {.table = "check_rows",
       .view = "checks",
       .doc =
           "A row is a step of the chain from slots to a vertex's tasks. In JSON they are `steps`.",
       .owner = &DagColumns()},
      {
          C::OfDag("dag_id"),
          C::OfVertex(),
          C::Computed("step", "Its DAG, its vertex and its name",
                      [](const Step& s) { return s.name; }),
          C::Member<&Step::logged>("logged", ""),
          C::Member<&Step::recomputed>("recomputed", "The number in the log, and tezlens's own"),
          C::Sql("verdict", "`consistent`, `incomplete` or `mismatch`",
                 "CASE t.result WHEN 'mismatch' THEN 'mismatch' WHEN 'unknown' THEN 'incomplete' "
                 "ELSE 'consistent' END"),
          C::Computed("source", "", [](const Step& s) { return SourceOf(s.logged.at); })
              .As(kSource),
          C::Computed("line", "Where the number is logged",
                      [](const Step& s) { return LineOf(s.logged.at); }),
          C::Member<&Step::result>("result",
                                   "`ok`, `in_range`, `assumed`, `unknown` or `mismatch`"),
          C::Member<&Step::bucket>("bucket", "Hive's source group"),
          C::Member<&Step::low>("low", ""),
          C::Member<&Step::high>("high", "The bounds, where only they can be recomputed"),
          C::Member<&Step::formula>("formula", Sharing::kOmitted, "").Only(kJson),
      });
  return kColumns;
}

const ColumnTable<Slice>& ApplicationColumns() {
  static const ColumnTable<Slice> kColumns = SliceColumns("application_rows");
  return kColumns;
}

const ColumnTable<HeadroomReading>& HeadroomColumns() {
  using C = ColumnsOf<HeadroomReading>;
  using H = HeadroomReading;
  static const ColumnTable<H> kColumns(
      {.table = "headroom_rows",
       .view = "headroom",
       .doc = "A row is an AM's reading of the memory that its queue had free.",
       .owner = &ApplicationColumns()},
      {
          C::Sql("application_id", "", "CASE WHEN d.owner GLOB 'application*' THEN d.owner END"),
          C::Member<&H::attempt>("attempt", "Its application and AM attempt"),
          C::Computed("read_at", "", [](const H& h) { return ClockTime(h.clock_time); }),
          C::Member<&H::megabytes>("headroom_mb", "The reading"),
      });
  return kColumns;
}

}  // namespace tezlens
