// One vertex: the answer, the chain of steps behind it, its input and settings, and its tasks.

const failure = (cause, cite) =>
  cause && html('p.note.bad', cause, ' ', citation(cite));

/** What each step counts, if not tasks. */
const STEP_UNITS = {slots: 'slot', per_group: 'byte', packing: 'group'};

/** A step's number with its unit. A size has its exact bytes below it. */
function stepAmount(name, number) {
  const amount = counted(number, STEP_UNITS[name] ?? 'task');
  return STEP_UNITS[name] === 'byte'
    ? [html('strong.fixed', bytes(number)), html('span.dim.small.fixed', amount)] : html('strong', amount);
}

function stepItem(step) {
  const size = STEP_UNITS[step.name] === 'byte' ? bytes : commas;
  const range = step.low != null && step.high != null && `${size(step.low)} to ${size(step.high)}`;
  const recomputed = step.recomputed != null ? commas(step.recomputed) : range;
  const number = step.logged ?? step.recomputed;
  const source = step.logged != null
    ? citation(step.cite) || html('span.dim.small', 'logged')
    : html('span.dim.small', recomputed ? 'recomputed; not logged' : 'not logged');
  const reasonAssumed = step.result === 'assumed' && step.logged != null;
  return html(`li.${step.result}`,
    html('div.row', html('span.dim', words(step.name), step.bucket != null && `, group ${step.bucket}`),
      html('span.end', badge(reasonAssumed ? 'logged' : step.result))),
    number != null ? stepAmount(step.name, number) : html('strong', range || UNKNOWN),
    html('p.small', reasonAssumed && 'Assumed reason: ', step.formula.replaceAll('= ', '=\u00a0')),
    step.result === 'mismatch' && recomputed && html('p.small', html('b', `Recomputed: ${recomputed}`)),
    html('p.source', source));
}

function chain(steps) {
  const first = 15;
  const list = (some) => html('ol.chain', {'aria-label': 'Steps to the task count'}, some.map(stepItem));
  if (steps.length <= first) return steps.length > 0 && list(steps);
  const rest = steps.slice(first);
  return [list(steps.slice(0, first)),
    rest.some((step) => step.result === 'mismatch') ? list(rest)
      : fold('steps', counted(rest.length, 'more step'), () => list(rest), {printed: false})];
}

function inputFacts(vertex) {
  const line = (...parts) => html('p', parts);
  const sizes = [
    vertex.files != null && counted(vertex.files, 'file'),
    vertex.splits != null && counted(vertex.splits, 'split'),
    vertex.bytes_read != null && `${bytes(vertex.bytes_read)} read`,
    vertex.shuffle_bytes != null && `${bytes(vertex.shuffle_bytes)} shuffled in`,
  ];
  const input = ({table, alias, path, directories}) =>
    line(table ?? (alias ? `An unnamed table, as ${alias}` : 'An unnamed table'), table && alias && alias !== table && ` as ${alias}`,
      directories != null && `, ${counted(directories, 'directory', 'directories')}`,
      path && html('span.mono.dim.block', path));
  const pruning = ({kind, filter, kept, pruned, waited_ms, cite}) =>
    line(kind === 'dynamic' ? 'At run time' : filter ? 'At compile time' : 'No partition filter is logged',
      kept != null && `, ${counted(kept, 'directory', 'directories')} ${kind === 'dynamic' || filter ? 'kept' : 'listed'}`,
      pruned != null && `, ${commas(pruned)} pruned`,
      filter && [', by ', html('code', filter)],
      waited_ms != null && `, after waiting ${duration(waited_ms)}`, ' ', citation(cite));
  return definitions('facts', [
    ['Reads', vertex.inputs.map(input)],
    ['Fed by', vertex.upstream.join(', ')],
    ['Size', sizes.filter(Boolean).join(', ')],
    ['Pruning', vertex.pruning.map(pruning)],
    ['Initialised in', duration(vertex.init_ms)],
    ['Failed attempts', vertex.failed_attempts > 0 && commas(vertex.failed_attempts)],
  ]);
}

function settingFacts(settings) {
  const bounds = ({key, low, high}) => {
    const [from, to] = [low, high].map((value) => settingValue(key, String(value)));
    return low != null && high != null ? (low === high ? from : `${from} to ${to}`)
      : low != null ? `at least ${from}` : high != null && `at most ${to}`;
  };
  return definitions('settings', settings.filter((setting) => setting.basis !== 'unknown').map((setting) => [
    html('code', setting.key),
    [setting.value != null ? settingValue(setting.key, setting.value) : bounds(setting), ' ',
      html('span.dim.small', {title: setting.cite}, setting.basis, setting.note && `: ${setting.note}`)],
  ]));
}

function vertexCard(vertex, attempts) {
  const part = (title, body) => body && html('div.stack', html('h3', title), body);
  const parts = [part('Input', inputFacts(vertex)), part('Settings', settingFacts(vertex.settings))];
  return html('section.card.vertex', {tabindex: -1},
    html('div.row', html('h2', vertex.label, vertex.tasks != null && `: ${counted(vertex.tasks, 'task')}`),
      hasFailed(vertex.state) && badge(vertex.state), badge(vertex.verdict)),
    failure(vertex.cause, vertex.cause_cite),
    html('p.answer', vertex.answer),
    vertex.adopted && html('p.dim.small', 'Lines that name no vertex were taken to be about this one, the only one named.'),
    chain(vertex.steps),
    notableTasks(vertex, attempts),
    taskCharts(vertex),
    parts.some(Boolean) && html('div.columns', parts),
    part('Not in these logs', vertex.gaps.length > 0 &&
      vertex.gaps.map(({line, remedy}) => html('p', line, html('span.dim.block', withCode(remedy))))));
}
