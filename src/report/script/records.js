// All of a DAG's attempts, counters and settings, to search.

function attemptList({attempts}) {
  const ran = ({started, ended}) => (started == null || ended == null ? null : ended - started);
  const waited = ({scheduled, started}) => (scheduled == null || started == null || started < scheduled ? null : started - scheduled);
  const columns = [
    {title: 'Attempt', value: attemptLabel, style: 'prose',
      show: (attempt) => [attemptLabel(attempt), attempt.onPath > 0 && html('span.dim.small', ' on the path'),
        attempt.more?.error && html('span.dim.small.block', attempt.more.error, ' ', citation(attempt.more.cite))]},
    {title: 'State', value: (attempt) => attempt.state, show: (attempt) => badge(attempt.state)},
    {title: 'Host', value: (attempt) => attempt.host, style: 'prose',
      show: (attempt) => [attempt.host ?? UNKNOWN, html('span.dim.small.block', attempt.container)]},
    numberColumn('Started at', (attempt) => attempt.started, duration),
    numberColumn('Waited', waited, duration),
    numberColumn('Ran', ran, duration),
  ];
  return searchable(attempts, {
    name: 'a',
    hint: 'Search task, host, container or error',
    text: (attempt) => [attemptLabel(attempt), attempt.host, attempt.container, attempt.more?.error],
    filters: [
      {key: 'avertex', label: 'Any vertex', values: (attempt) => [attempt.vertex.label]},
      {key: 'astate', label: 'Any state', values: (attempt) => [attempt.state?.toLowerCase()]},
    ],
    draw: (matching) => table(columns, matching, {order: '-Ran', pageSize: 25, name: 'a'}),
  });
}

function counterList(detail) {
  const rowsOf = (level, owner, counters) => {
    if (!counters) return [];
    const values = counters[1].slice(1, -1).split(',');
    return listOf(counters[0]).map(([group, name], index) => ({level, owner, group, name, value: values[index]}))
      .filter((row) => /^-?\d+$/.test(row.value));
  };
  const rows = [
    ...rowsOf('DAG', 'The DAG', detail.counters),
    ...detail.vertices.flatMap((vertex) => rowsOf('vertex', vertex.label, vertex.counters)),
    ...(detail.attempts ?? []).flatMap((attempt) => (attempt.more ? rowsOf('attempt', attemptLabel(attempt), attempt.more.counters) : [])),
  ];
  const unit = ({name, value}) =>
    (/BYTES|MEMORY/.test(name) ? bytes(Number(value)) : /MILLIS|_MS$/.test(name) && duration(Number(value)));
  const columns = [
    {title: 'Of', value: (row) => ['DAG', 'vertex', 'attempt'].indexOf(row.level), show: (row) => row.owner, style: 'prose'},
    {title: 'Counter', value: (row) => row.name, style: 'prose',
      show: (row) => [html('code', row.name), html('span.dim.small.block', row.group.split('.').at(-1))]},
    {title: 'Value', value: (row) => Number(row.value), style: 'number',
      show: (row) => [commas(BigInt(row.value)), html('span.dim.small.block', row.value.length > 3 && unit(row))]},
  ];
  return [
    !detail.all_counters && html('p.dim.small', 'Of the attempts, at most those that failed or are on the critical path have their counters here. ',
      'The ', html('code', 'counters'), ' view of ', html('code', 'tezlens sql'), ' has them all.'),
    searchable(rows, {
      name: 'c',
      hint: 'Search counter, vertex or task',
      text: (row) => [row.owner, row.group, row.name],
      filters: [{key: 'clevel', label: 'Any level', values: (row) => [row.level]}],
      draw: (matching) => table(columns, matching, {order: 'Of', pageSize: 25, name: 'c'}),
    }),
  ];
}

function settingList({settings}) {
  // Where two lists of a scope have a key, the first counts.
  const rows = ['query', 'session'].flatMap((scope) =>
    [...new Map(settings[scope].flatMap(listOf).reverse())].map(([key, value]) => ({scope, key, value})));
  const columns = [
    {title: 'Setting', value: (row) => row.key, show: (row) => html('code', row.key), style: 'prose'},
    {title: 'Value', value: (row) => row.value, show: (row) => settingValue(row.key, row.value), style: 'prose'},
    {title: 'Of the', value: (row) => row.scope},
  ];
  return [
    !settings.whole_session && html('p.dim.small', 'The AM’s log has only these of the session’s settings. Tez’s history has all.'),
    settings.query.length === 0 && html('p.dim.small', 'The logs lack the query’s own settings, so a SET after the session opened does not show.'),
    searchable(rows, {
      name: 's',
      hint: 'Search setting or value',
      text: (row) => [row.key, row.value],
      filters: [{key: 'sscope', label: 'Session and query', values: (row) => [row.scope]}],
      draw: (matching) => table(columns, matching, {order: 'Setting', pageSize: 25, name: 's'}),
    }),
  ];
}

function recordsCard(detail) {
  const part = (key, title, content) => fold(key, title, () => content(detail), {printed: false});
  const parts = [
    detail.attempts?.length > 0 && part('attempts', counted(detail.attempts.length, 'attempt'), attemptList),
    [detail, ...detail.vertices, ...(detail.attempts ?? []).map(({more}) => more)].some((each) => each?.counters) &&
      part('counters', 'Counters', counterList),
    detail.settings.session.length + detail.settings.query.length > 0 && part('settings', 'Settings', settingList),
  ];
  return parts.some(Boolean) && card('Attempts, counters and settings', parts);
}
