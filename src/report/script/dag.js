// One DAG's page: its query, the answer, then the graph, the containers and each vertex.

/** The query's state, and its DAG's where that is another. */
const outcomeBadge = (run) =>
  [badge(run.state) ?? UNKNOWN, run.dag_state && html('span.dim.small', ` DAG ${run.dag_state.toLowerCase()}`)];

function dagHeader(run, detail) {
  const sql = detail ? detail.sql : !run.name_only && run.query;
  const cut = detail?.sql_cut ?? 0;
  return html('section.card',
    html('div.row', html('h1', run.anonymous ? 'Lines with no DAG id' : run.id), outcomeBadge(run)),
    definitions('strip', [
      ['Started', run.at != null && `${startTime(run)} ${run.utc ? 'UTC' : 'log time'}`],
      ['Time', duration(run.ms)],
      ['Memory', memoryHours(run.mb_seconds)],
      ['Tasks', taskTotal(run)],
      ['User', run.user],
      ['Queue', run.queue],
      ['Headroom', run.headroom_mb != null && `${commas(run.headroom_mb)} MB`],
      ['Tez', detail?.tez_version],
      ['Session', run.application_id &&
        html('a', {href: address('queries', {q: run.application_id})}, run.application_id)],
      ['Query id', run.query_id],
      ['DAG name', !sql && run.query],
    ]),
    sql && html('pre.sql', {tabindex: 0}, sql),
    !sql && html('p.dim.small', 'For the whole text of the query, add hive.log or HiveServer2’s log as an input.'),
    cut > 0 && html('p.dim.small', `The last ${bytes(cut)} of the query are left out.`),
    otherRuns(run, detail));
}

function otherRuns(run, detail) {
  const count = historyOf(run).length;
  return count > 1 && html('div.row.links',
    detail?.comparison && html('a', {href: address('compare', {after: run.id})}, 'Beside its usual run'),
    html('a', {href: historyAddress(run)}, `The ${commas(count)} runs of this query`));
}

/** `link` gives the attributes of a vertex's link, if the page has its detail. */
function vertexTable(vertices, link) {
  const begin = (vertex) => vertex.started_at - (vertex.init_ms ?? 0);
  const timed = vertices.filter((vertex) => vertex.started_at != null && vertex.ms != null);
  const first = smallest(timed.map(begin));
  const span = Math.max(largest(timed.map((vertex) => vertex.started_at + vertex.ms)) - first, 1);
  const when = (vertex) => timed.includes(vertex) &&
    html('span.track', {title: `Initialised in ${duration(vertex.init_ms)}, ran ${duration(vertex.ms)}`},
      bar('wait', (begin(vertex) - first) / span, (vertex.init_ms ?? 0) / span),
      bar(hasFailed(vertex.state) ? 'bad' : '', (vertex.started_at - first) / span, vertex.ms / span));
  const onPath = vertices.some((vertex) => vertex.path_ms > 0);
  const rows = table([
    {title: 'Vertex', value: (vertex) => vertex.label, style: 'name', show: link && ((vertex) => html('a', link(vertex), vertex.label))},
    vertices.some((vertex) => vertex.tables) && {title: 'Reads', value: (vertex) => vertex.tables || null, style: 'name.optional'},
    numberColumn('Tasks', (vertex) => vertex.tasks),
    {title: 'Limited by', value: (vertex) => vertex.limit && limitLabel(vertex.limit)},
    {title: 'Count', value: (vertex) => vertex.verdict,
      show: (vertex) => [hasFailed(vertex.state) && [badge(vertex.state), ' '], badge(vertex.verdict)]},
    onPath && numberColumn('On the path', (vertex) => vertex.path_ms || null, duration),
    numberColumn('Time', (vertex) => vertex.ms, duration),
    timed.length > 0 && {title: 'When', value: (vertex) => vertex.started_at, show: when, style: 'wide'},
  ].filter(Boolean), vertices, {order: onPath ? '-On the path' : '-Time'});
  return [rows, timed.length > 0 && legend([
    ['wait', 'initialising'],
    ['mark', 'running, or waiting for input'],
    timed.some((vertex) => hasFailed(vertex.state)) && ['bad', 'failed or killed'],
  ])];
}

/** Those in trouble first, then by their part of the critical path, then by their tasks. */
function byImportance(vertices) {
  const trouble = (vertex) => (vertex.state === 'FAILED' ? 2 : vertex.verdict === 'mismatch' ? 1 : 0);
  return [...vertices].sort((a, b) => trouble(b) - trouble(a) || b.path_ms - a.path_ms || b.tasks - a.tasks);
}

/** Paper gets the chosen vertex and the one that matters most in full, and the others' answers. */
function printedVertices({vertices, attempts}, selected) {
  const whole = new Set([selected, byImportance(vertices)[0]]);
  const others = vertices.filter((vertex) => !whole.has(vertex));
  return [[...whole].map((vertex) => vertexCard(vertex, attempts)),
    others.length > 0 && card('The other vertices’ task counts', definitions('facts', others.map((vertex) => [vertex.label, vertex.answer])))];
}

function summaryOnly(run) {
  const id = run.anonymous ? null : run.id;
  return [
    dagHeader(run),
    run.error && html('p.note.bad', run.error),
    html('p.note', 'To keep the page small, it has only a summary of this DAG',
      run.findings > 0 && `, without its ${counted(run.findings, 'finding')}`, '. ',
      id && ['For all of it, run ', html('code', 'tezlens report'), ' again with ', html('code', `--id ${id}`), '.']),
    run.vertices.length > 0 && card('Vertices', vertexTable(run.vertices)),
  ];
}

function dagView({id, vertex: wanted}) {
  const run = runsById.get(id);
  if (!run) return missingView();
  if (run.without_dag) {
    return [dagHeader(run, run), html('section.card', run.failure && rootCause(run.failure), html('p.dim', 'No DAG of this query was found.'))];
  }
  const detail = detailOf(run);
  if (!detail) return summaryOnly(run);
  const {vertices} = detail;
  const asked = vertices.find((vertex) => vertex.key === wanted);
  let selected = asked ?? byImportance(vertices)[0];
  const unknown = wanted && !asked && html('p.note', {role: 'alert'}, `This DAG has no vertex named ${wanted}.`,
    selected && ` The page shows ${selected.label} instead.`);
  const shown = html('div.stack.loose', selected && (layout.printing ? printedVertices(detail, selected) : vertexCard(selected, detail.attempts)));

  // Only the vertex's own card is drawn again, so the order, the folds and the scroll stay.
  const pick = (vertex, reveal) => (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    selected = vertex;
    remember({vertex: vertex.key, finding: null});
    if (unknown) unknown.hidden = true;
    fill(shown, vertexCard(vertex, detail.attempts));
    for (const each of main.querySelectorAll('[data-vertex]')) {
      if (each.dataset.vertex === vertex.key) each.setAttribute('aria-current', 'true');
      else each.removeAttribute('aria-current');
    }
    if (reveal) bringIntoView(shown.firstChild);
  };
  const link = (vertex) =>
    ({href: dagAddress(run.id, vertex.key), 'data-vertex': vertex.key, 'aria-current': vertex === selected, click: pick(vertex)});
  const linkByName = (name) => {
    const vertex = vertices.find((each) => each.name === name && name != null);
    return vertex && html('a', {href: dagAddress(run.id, vertex.key), click: pick(vertex, true)}, name);
  };
  return [
    unknown,
    dagHeader(run, detail),
    answerCard(run, detail, linkByName),
    trialCard(run, detail),
    detail.attempts ? swimlane(run, detail) : html('p.note', 'The attempts are left out: this DAG has too many to draw.'),
    detail.scans && card('The query’s scans', html('p.dim', 'These logs do not say which vertex reads which.'), inputFacts(detail.scans)),
    vertices.length === 0 && html('p.dim', 'The logs name no vertex of this DAG.'),
    vertices.length > 1 && card('Vertices',
      vertices.some((vertex) => vertex.upstream.length > 0)
        ? [dagGraph(vertices, link), legend([vertices.some((vertex) => vertex.path_ms > 0) && ['path', 'on the critical path']])]
        : html('p.dim', 'The logs do not say how the vertices are joined.'),
      vertexTable(vertices, link)),
    selected && shown,
    recordsCard(detail),
  ];
}

const missingView = () =>
  [heading('Not in this report'), html('p', html('a', {href: address('queries')}, 'See the queries that are'), '.')];
