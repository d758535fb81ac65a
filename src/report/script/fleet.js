// The data that tezlens wrote into the page. `fleet` has a row for each DAG; the detail of a DAG is
// a block of its own, parsed when it is opened.

const readBlock = (name) => JSON.parse(document.getElementById(name).textContent);

const fleet = readBlock('fleet');
const detailed = readBlock('detailed').ids;

/** DAGs, and queries that failed before they had one. */
const runs = [...fleet.dags, ...fleet.failed_queries];
const runsById = new Map(runs.map((run) => [run.id, run]));

/** Completes a row of `fleet.dags`, or one like it. */
function unpackRun(run) {
  run.vertices = (run.vertices ?? []).map(([name, state, tasks, ms, limit, verdict], index) =>
    ({key: name ?? `-${index}`, label: name ?? 'Unnamed vertex', name, state, tasks, ms, limit, verdict}));
  run.tables ??= [];
  run.tasks = knownSum(run.vertices.map((vertex) => vertex.tasks));
  run.title = run.query ?? run.id;
  [run.findings, run.gain_ms] = fleet.findings_by_dag[run.id] ?? [0, 0];
  run.mismatch = run.vertices.some((vertex) => vertex.verdict === 'mismatch');
  return run;
}

runs.forEach(unpackRun);

/** The DAGs of each recurring query, newest first. */
const runsByQuery = new Map(grouped(fleet.dags, (run) => (run.recurring == null ? [] : [run.recurring])));

const dayOf = (run) => (run.at == null ? null : startTime(run).slice(0, 10));

/** A DAG's tasks, marked as a lower bound if some vertex's count is unknown. */
const taskTotal = (run) =>
  (run.tasks != null && run.vertices.some((vertex) => vertex.tasks == null) ? '≥ ' : '') + commas(run.tasks);

/** With the summary of each vertex joined to its detail, and the attempts as objects. */
function detailOf(run) {
  if (!detailed.includes(run.id)) return null;
  const detail = readBlock(`detail-${detailed.indexOf(run.id)}`);
  const summaries = [...run.vertices];
  const all = detail.vertices.map((vertex) => (vertex.only_scans ? vertex : {...summaries.shift(), ...vertex}));
  const name = (number) => detail.names[number] || null;
  const attempts = detail.attempts?.map(
    ([vertex, task, number, state, host, container, scheduled, allocated, started, ended, onPath, more]) =>
      ({vertex: all[vertex], task, number, state: name(state), host: name(host), container: name(container),
        scheduled, allocated, started, ended, onPath, more}));
  return {...detail, attempts, vertices: all.filter((vertex) => !vertex.only_scans),
    scans: all.find((vertex) => vertex.only_scans)};
}

const lists = new Map();

/** The names of some counters, or some settings, as pairs. */
function listOf(number) {
  if (!lists.has(number)) lists.set(number, readBlock(`list-${number}`).pairs);
  return lists.get(number);
}

const searchText = (run) =>
  run ? [run.title, run.id, run.application_id, run.query_id, run.user, run.queue, ...run.tables, run.cause, run.error] : [];
