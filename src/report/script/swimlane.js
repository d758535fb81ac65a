// A DAG's attempts in their containers, by host, and how many tasks waited for one.

const SWIMLANE_TONES = [
  ['wait', 'launching'],
  ['alt', 'waiting for input'],
  ['mark', 'running'],
  ['path', 'running, on the critical path'],
  ['killed', 'killed'],
  ['bad', 'failed'],
];

/**
 * Gives each attempt a `lane` of its host. A container keeps its lane for as long as it is used, and a
 * later one takes the lane over. Returns the number of lanes.
 */
function laneContainers(attempts) {
  const containers = grouped(attempts, (attempt) => [attempt.container ?? attempt]).map(([, own]) => {
    const start = smallest(own.map((attempt) => attempt.from));
    return {own, start, ms: largest(own.map((attempt) => attempt.to)) - start};
  });
  const lanes = assignLanes(containers);
  for (const {own, lane} of containers) own.forEach((attempt) => (attempt.lane = lane));
  return lanes;
}

/** For each pixel of `chart`, the most attempts that waited for a container in it. */
function waitingCounts(attempts, chart, end) {
  const events = attempts.flatMap(({scheduled, allocated, started, ended}) => {
    const until = allocated ?? started ?? ended ?? end;
    return scheduled != null && until > scheduled ? [[scheduled, 1], [until, -1]] : [];
  }).sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const counts = new Map();
  let waiting = 0;
  events.forEach(([at, step], index) => {
    waiting += step;
    const next = events[index + 1]?.[0];
    if (waiting === 0 || next === at) return;
    for (let x = Math.floor(chart.x(at)); x < chart.x(next); x++) counts.set(x, Math.max(counts.get(x) ?? 0, waiting));
  });
  return [...counts];
}

/** The stretches of one attempt, each with its tone. */
function stretchesOf(attempt, origin) {
  const {from, started, to, state, vertex} = attempt;
  const tone = state === 'FAILED' ? 'bad' : state === 'KILLED' ? 'killed' : attempt.onPath ? 'path' : 'mark';
  const ready = hasFailed(state) || vertex.ready_at == null
    ? started : Math.min(Math.max(vertex.ready_at - origin, started), to);
  return [['wait', from, started], ['alt', started, ready], [tone, ready, to]]
    .filter(([kind, begin, end]) => end > begin || kind === tone)
    .map(([kind, begin, end]) => ({tone: kind, begin, end, attempt}));
}

function swimlane(run, {attempts: all, origin}) {
  const end = run.ms ?? largest(all.map((attempt) => attempt.ended ?? attempt.started ?? attempt.scheduled ?? 0));
  const within = (ms) => Math.min(Math.max(ms, 0), end);
  // One whose end is not logged is still running only if its DAG is.
  const attempts = all.filter((attempt) => attempt.started != null).map((attempt) => ({
    ...attempt,
    from: within(Math.min(attempt.allocated ?? Infinity, attempt.started)),
    started: within(attempt.started),
    to: within(Math.max(attempt.ended ?? (run.ms == null ? end : 0), attempt.started)),
  }));
  if (attempts.length === 0) return null;
  const hosts = sorted(grouped(attempts, (attempt) => [attempt.host ?? 'Unknown host']), ([host]) => host)
    .map(([host, own]) => ({host, own, lanes: laneContainers(own)}));
  const lanes = sum(hosts.map((host) => host.lanes));
  const [queueHeight, labelHeight] = [52, hosts.length <= 24 ? 17 : 0];
  const pitch = Math.min(12, 420 / lanes);
  const chart = plot({
    width: layout.width,
    height: 46 + queueHeight + lanes * pitch + hosts.length * labelHeight,
    xAxis: durationAxis(end, ticksIn(layout.width)),
    yAxis: {ticks: [], label: String, place: Number},
    title: `${counted(attempts.length, 'attempt')} on ${counted(hosts.length, 'host')}, over the DAG's time`,
  });
  const label = (y, text) => chart.node.append(svg('text', {x: chart.left, y}, abridged(text, layout.width / 7)));

  const waiting = waitingCounts(all, chart, end);
  const most = largest([0, ...waiting.map(([, count]) => count)]);
  label(chart.top - 4, most > 0 ? `Waiting for a container: up to ${counted(most, 'task')}` : 'No wait for a container is logged');
  let top = chart.top + queueHeight;
  drawMarks(chart, 'path.area', ['slow'], waiting.map(([x, count]) => ({tone: 'slow', x, count})),
    ({x, count}) => rectangle(x, top - 12, 1, -Math.max(((queueHeight - 14) * count) / most, 1)));

  const marks = hosts.flatMap(({host, own, lanes: height}) => {
    if (labelHeight > 0) label(top + 12, `${host}: ${counted(own.length, 'attempt')}`);
    const first = top + labelHeight;
    top = first + height * pitch;
    return own.flatMap((attempt) => stretchesOf(attempt, origin)).map((mark) => Object.assign(mark, {
      x: chart.x(mark.begin),
      y: first + (mark.attempt.lane + 0.5) * pitch,
      width: Math.max(chart.x(mark.end) - chart.x(mark.begin) - (mark.end === mark.attempt.to ? 1 : 0), 1),
    }));
  });
  const thickness = Math.max(pitch > 4 ? pitch - 2 : pitch, 0.6);
  const tones = SWIMLANE_TONES.filter(([tone]) => marks.some((mark) => mark.tone === tone));
  // Those that were lost differ in shape too: a killed one is thin, and a failed one ends in a cross.
  drawBars(chart, tones.map(([tone]) => tone), marks, (tone) =>
    (tone === 'killed' || tone === 'wait' ? Math.max(thickness / 2, 1) : Math.max(thickness, tone === 'bad' ? 2 : 0)));
  drawMarks(chart, 'path.cross', ['bad'], marks, ({x, y, width}) => `M${Math.round(x + width) - 3} ${Math.round(y) - 3}l6 6m0 -6l-6 6`);
  addTips(chart, marks,
    (mark, x, y) => Math.max(mark.x - x, x - mark.x - mark.width, 0) + Math.abs(mark.y - y) / Math.max(pitch / 12, 1),
    ({attempt}) => [`${attemptLabel(attempt)}, ${attempt.state?.toLowerCase() ?? 'end not logged'}`,
      `ran ${duration(attempt.to - attempt.started)} on ${attempt.host ?? 'an unknown host'}`, attempt.container]
      .filter(Boolean).join('\n'));
  return card('Containers over time', chart.node, legend([most > 0 && ['slow', 'waiting for a container'], ...tones]));
}

const attemptLabel = (attempt) => `${attempt.vertex.label}, task ${attempt.task}, attempt ${attempt.number}`;
