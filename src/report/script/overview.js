// The views of the whole fleet.

const heading = (title, subtitle) =>
  html('div.stack', html('h1', title), subtitle && html('p.dim', subtitle));

/** What the report does not hold, a sentence each. */
function omissions() {
  const listed = fleet.dags.length;
  return [
    fleet.dags_found > listed &&
      `Only the newest ${commas(listed)} of ${counted(fleet.dags_found, 'DAG')} are listed and audited.`,
    detailed.length < listed &&
      `${commas(detailed.length)} of the ${counted(listed, 'listed DAG')} have their derivation and tasks; ` +
      'the others have a summary.',
    fleet.finding_groups > fleet.findings.length &&
      `Only the top ${commas(fleet.findings.length)} of ${counted(fleet.finding_groups, 'finding')} are listed.`,
    fleet.failed_queries_found > fleet.failed_queries.length &&
      `Only the newest ${commas(fleet.failed_queries.length)} of ${commas(fleet.failed_queries_found)} ` +
      'queries that failed without a DAG are listed.',
  ].filter(Boolean);
}

function period() {
  const times = runs.map((run) => run.at).filter((at) => at != null);
  if (times.length === 0) return 'The logs give no times.';
  const [first, last] = [smallest(times), largest(times)].map(dateTime);
  return first === last ? first : `${first} to ${last}`;
}

const outcomesOf = (run) =>
  [hasFailed(run.state) ? 'unsuccessful' : run.state?.toLowerCase(), run.mismatch && 'mismatch'];

/** The columns of every list of runs. */
const STARTED_COLUMN = {title: 'Started', value: (run) => run.at, show: startTime, descending: true, style: 'fixed'};
const QUERY_COLUMN = {title: 'Query', value: (run) => run.title, style: 'wide',
  show: (run) => html('a.mono.clip', {href: dagAddress(run.id), title: run.title}, run.title)};

function tiles() {
  const tile = (number, [one, several], href, alarming) =>
    html(`a.card.tile.${alarming && number > 0 ? 'bad' : ''}`, {href},
      html('strong', commas(number)), html('span.dim', number === 1 ? one : several));
  const outcomeTile = (outcome, labels) => tile(runs.filter((run) => outcomesOf(run).includes(outcome)).length,
    labels, address('queries', {outcome}), true);
  return html('div.tiles',
    tile(fleet.dags.length, ['DAG', 'DAGs'], address('queries', {kind: fleet.failed_queries.length > 0 && 'dag'})),
    tile(knownSum(runs.map((run) => run.tasks)), ['Task', 'Tasks'], address('queries', {sort: '-Tasks'})),
    tile(fleet.findings.length, ['Finding', 'Findings'], address('findings')),
    outcomeTile('unsuccessful', ['Failed or killed', 'Failed or killed']),
    outcomeTile('mismatch', ['DAG with a mismatch', 'DAGs with a mismatch']));
}

/** A card that plots `value` for those of `dags` which have it and a time. */
function overTime(title, subtitle, dags, {value, axis, show}) {
  const points = dags.filter((dag) => dag.at != null && value(dag) != null).map((dag) =>
    ({dag, at: dag.at, value: value(dag), href: dagAddress(dag.id), tone: hasFailed(dag.state) ? 'bad' : 'mark'}));
  const values = points.map((point) => point.value);
  const lacking = dags.length - points.length;
  return html('section.card',
    html('div', html('h2', title), html('p.dim.small', subtitle)),
    points.length > 0 && scatter(points, {
      title,
      width: isWide() ? layout.width / 2 - 27 : layout.width,
      yAxis: axis(smallest(values), largest(values)),
      describe: ({dag}) => `${show(value(dag))}, ${startTime(dag)}\n${abridged(dag.title, 110)}`,
    }).node,
    html('div.row',
      legend([points.some((point) => point.tone === 'bad') && ['bad', 'failed or killed']]),
      lacking > 0 && html('span.dim.small',
        `Not drawn: ${commas(lacking)} of ${commas(dags.length)}, whose logs lack the number or the time.`)));
}

function tasksOverTime() {
  return overTime('Tasks over time', 'A dot is a DAG; click it to open it.', fleet.dags, {
    value: (dag) => dag.tasks,
    axis: (low, high) => (high > 100 * Math.max(low, 1) ? logAxis(high) : countAxis(0, high)),
    show: (tasks) => counted(tasks, 'task'),
  });
}

function headroomOverTime() {
  // DAGs are newest first, so each session is left with its first DAG that knows the headroom.
  const sessions = new Map();
  for (const dag of fleet.dags) {
    const session = `${dag.application_id ?? dag.id} ${dag.attempt}`;
    if (dag.headroom_mb != null || !sessions.has(session)) sessions.set(session, dag);
  }
  const subtitle = 'Free queue memory that each session saw. It is read once, and sets the slots.';
  return overTime('Headroom over time', subtitle, [...sessions.values()], {
    value: (dag) => (dag.headroom_mb == null ? null : dag.headroom_mb / 1024),
    axis: (low, high) => countAxis(Math.min(low, 0), high, (gib) => `${commas(gib)} GiB`),
    show: (gib) => `${commas(gib * 1024)} MB`,
  });
}

function limitsCard() {
  const counts = new Map();
  for (const {limit} of runs.flatMap((run) => run.vertices)) {
    counts.set(limit ?? 'unknown', (counts.get(limit ?? 'unknown') ?? 0) + 1);
  }
  const most = largest([...counts.values()]);
  const ranked = sorted([...counts], ([limit, count]) => (limit === 'unknown' ? null : count), true);
  return counts.size > 0 && card('What limited the task counts',
    html('div.bars', ranked.map(([limit, count]) => [
      html('a', {href: address('queries', {limit})}, limitLabel(limit)),
      html('span.track', bar(limit === 'unknown' ? 'wait' : '', 0, count / most)),
      html('span.number', counted(count, 'vertex', 'vertices')),
      html('span.dim.small.meaning', LIMITS[limit]?.[1]),
    ])));
}

function overviewView() {
  const left = omissions();
  return [
    heading('Hive on Tez', [period(), fleet.narrowed && ' · a selection of the logs']),
    left.length > 0 && html('p.note', left.join(' '), ' ', html('a', {href: address('about')}, 'How to see the rest')),
    tiles(),
    topFindings(),
    fleet.dags.length > 0 && html('div.columns', tasksOverTime(), headroomOverTime()),
    limitsCard(),
  ];
}

function queriesView() {
  const text = (title, key) =>
    runs.some((run) => run[key] != null) && {title, value: (run) => run[key], style: 'name.optional'};
  const columns = [
    STARTED_COLUMN,
    QUERY_COLUMN,
    text('User', 'user'),
    text('Queue', 'queue'),
    {title: 'State', value: (run) => run.state,
      show: (run) => [outcomeBadge(run), run.mismatch && [' ', badge('mismatch')]]},
    numberColumn('Time', (run) => run.ms, duration),
    runs.some((run) => run.mb_seconds != null) && numberColumn('Memory', (run) => run.mb_seconds, memoryHours),
    {title: 'Tasks', value: (run) => run.tasks, show: taskTotal, style: 'number'},
    {title: 'Findings', value: (run) => run.findings, show: (run) => run.findings || '', style: 'number'},
  ].filter(Boolean);
  return [
    heading('Queries', 'A row is a DAG, or a failed query with none. The state is the query’s.'),
    html('section.card', searchable(runs, {
      hint: 'Search query, table, user, queue or id',
      text: searchText,
      filters: [
        {key: 'outcome', label: 'Any outcome', values: outcomesOf},
        fleet.failed_queries.length > 0 && {key: 'kind', label: 'With or without a DAG',
          name: (kind) => (kind === 'dag' ? 'DAGs' : 'Queries with no DAG'), values: (run) => [run.without_dag ? 'none' : 'dag']},
        {key: 'limit', label: 'Any limit', name: limitLabel,
          values: (run) => run.vertices.map((vertex) => vertex.limit ?? 'unknown')},
        {key: 'user', label: 'Any user', values: (run) => [run.user]},
        {key: 'queue', label: 'Any queue', values: (run) => [run.queue]},
        {key: 'table', label: 'Any table', values: (run) => run.tables},
        {key: 'day', label: 'Any day', values: (run) => [dayOf(run)]},
      ].filter(Boolean),
      draw: (matching) => table(columns, matching, {order: '-Started', pageSize: 50}),
    })),
  ];
}
