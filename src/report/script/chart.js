// Axes, tooltips and the scatter chart. Marks of one colour share one path, so that tens of
// thousands of them cost the browser a few elements.

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** The smallest 1, 2 or 5 times a power of ten that is at least `least`, and at least 1. */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= least);
}

/** The same for milliseconds, in steps that a clock has. */
function timeStep(least) {
  if (least <= SECOND) return roundStep(least);
  const steps = [SECOND, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((n) => n * unit));
  steps.push(...[1, 2, 3, 6, 12].map((n) => n * HOUR));
  return steps.find((step) => step >= least) ?? roundStep(least / DAY) * DAY;
}

function multiples(step, low, high) {
  const first = Math.ceil(low / step);
  return Array.from({length: Math.floor(high / step) - first + 1}, (_, i) => (first + i) * step);
}

// An axis has `ticks`, their `label`, and `place`, which maps a value to a fraction of its length.

function linearAxis(low, high, step, label) {
  return {ticks: multiples(step, low, high), label, place: (value) => (value - low) / (high - low)};
}

function countAxis(low, high, label = commas) {
  const step = roundStep((high - low) / 5);
  const top = Math.max(Math.ceil(high / step) * step, step);
  return linearAxis(Math.floor(low / step) * step, top, step, label);
}

/** For counts that span orders of magnitude. Zero is drawn as one. */
function logAxis(high) {
  const powers = Math.ceil(Math.log10(high));
  return {
    ticks: multiples(1, 0, powers).map((power) => 10 ** power),
    label: commas,
    place: (value) => Math.log10(Math.max(value, 1)) / powers,
  };
}

const durationAxis = (high, ticks) =>
  linearAxis(0, Math.max(high, 1), timeStep(high / ticks), roundDuration);

function monthAxis(low, high, ticks) {
  const month = (ms) => new Date(ms).getUTCFullYear() * 12 + new Date(ms).getUTCMonth() - 1970 * 12;
  const least = (month(high) - month(low)) / ticks;
  const step = [1, 2, 3, 6].find((months) => months >= least) ?? 12 * roundStep(least / 12);
  return {
    ticks: multiples(step, month(low) + 1, month(high)).map((months) => Date.UTC(1970, months)),
    label: (ms) => dateTime(ms).slice(0, 7),
    place: (ms) => (ms - low) / (high - low),
  };
}

function dateAxis(first, last, ticks) {
  const margin = Math.max((last - first) * 0.03, 2 * SECOND);
  const step = timeStep((last - first + 2 * margin) / ticks);
  if (step >= 50 * DAY) return monthAxis(first - margin, last + margin, ticks);
  const [from, to] = step >= DAY ? [0, 10] : step >= 6 * HOUR ? [5, 16] : [11, step >= MINUTE ? 16 : 19];
  return linearAxis(first - margin, last + margin, step, (ms) => dateTime(ms).slice(from, to));
}

const inHundredths = (number) => Math.round(number * 100) / 100;

/** An empty chart: its `node`, and `x` and `y`, which turn values into coordinates. */
function plot({width, height, xAxis, yAxis, title}) {
  const left = 14 + 6.5 * largest([0, ...yAxis.ticks.map((tick) => yAxis.label(tick).length)]);
  const [right, top, bottom] = [width - 30, 18, height - 24];
  const x = (value) => inHundredths(left + xAxis.place(value) * (right - left));
  const y = (value) => inHundredths(bottom - yAxis.place(value) * (bottom - top));
  const node = svg('svg.chart', {viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': title},
    yAxis.ticks.map((tick) => [
      svg('line.grid', {x1: left, x2: right, y1: y(tick), y2: y(tick)}),
      svg('text', {x: left - 8, y: y(tick) + 4, 'text-anchor': 'end'}, yAxis.label(tick)),
    ]),
    xAxis.ticks.map((tick) => [
      svg('line.grid', {x1: x(tick), x2: x(tick), y1: bottom, y2: bottom + 5}),
      svg('text', {x: x(tick), y: bottom + 18, 'text-anchor': 'middle'}, xAxis.label(tick)),
    ]));
  return {node, x, y, left, right, top, bottom};
}

/** Adds a path for each of `tones`, in that order, of the `outline`s of the marks with that tone. */
function drawMarks(chart, selector, tones, marks, outline, attributes = {}) {
  for (const tone of tones) {
    const d = [...new Set(marks.filter((mark) => mark.tone === tone).map(outline))].join('');
    if (d) chart.node.append(svg(`${selector}.${tone}`, {...attributes, d}));
  }
}

const rectangle = (x, y, width, height) =>
  `M${x} ${y}h${width.toFixed(2)}v${height.toFixed(2)}H${x}z`;

/** Above this many bars, those that touch are drawn as one. */
const MANY_BARS = 3000;

/** The runs of whole pixels that `bars` cover in each row, with the pixel that parts each from the next. */
function joinedBars(chart, bars, height) {
  const rows = new Map();
  for (const bar of bars) {
    const y = Math.round(bar.y - height / 2);
    if (!rows.has(y)) rows.set(y, new Uint8Array(Math.ceil(chart.right) + 3));
    const x = Math.max(Math.floor(bar.x), 0);
    rows.get(y).fill(1, x, Math.min(Math.ceil(bar.x + bar.width + 1), chart.right + 2));
  }
  const runs = [];
  for (const [y, pixels] of rows) {
    for (let x = pixels.indexOf(1); x >= 0;) {
      const end = pixels.indexOf(0, x);
      runs.push({x, y, width: end - x});
      x = pixels.indexOf(1, end);
    }
  }
  return runs;
}

/** Draws bars that have a `tone`, `x`, `width`, and the `y` of their middle. */
function drawBars(chart, tones, bars, heightOf) {
  if (bars.length <= MANY_BARS) {
    drawMarks(chart, 'path.area', tones, bars,
      ({tone, x, y, width}) => rectangle(x, inHundredths(y - heightOf(tone) / 2), width, heightOf(tone)));
    return;
  }
  const runs = tones.flatMap((tone) =>
    joinedBars(chart, bars.filter((bar) => bar.tone === tone), heightOf(tone)).map((run) => ({...run, tone})));
  drawMarks(chart, 'path.area', tones, runs, ({tone, x, y, width}) => rectangle(x, y, width, Math.ceil(heightOf(tone))));
}

/** Charts are drawn at the size that they are shown in, so that their text keeps its own. */
const isWide = () => layout.width >= 860;
const ticksIn = (width) => Math.max(2, Math.floor(width / 100));

const hideTip = () => document.querySelector('.tip')?.remove();

/** Describes the mark nearest the pointer, and follows its `href` on a click. */
function addTips(chart, marks, distance, describe) {
  const nearest = (event) => {
    const pointer = new DOMPoint(event.clientX, event.clientY);
    const {x, y} = pointer.matrixTransform(chart.node.getScreenCTM().inverse());
    let [found, best] = [null, 12];
    for (const mark of marks) {
      const away = distance(mark, x, y);
      if (away < best) [found, best] = [mark, away];
    }
    return found;
  };
  chart.node.addEventListener('pointerleave', hideTip);
  chart.node.addEventListener('pointermove', (event) => {
    hideTip();
    const mark = nearest(event);
    chart.node.style.cursor = mark?.href ? 'pointer' : '';
    if (!mark) return;
    const tip = document.body.appendChild(html('div.tip', describe(mark)));
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 24))}px`;
    tip.style.top = `${event.clientY - tip.offsetHeight - 10}px`;
  });
  chart.node.addEventListener('click', (event) => {
    const href = nearest(event)?.href;
    if (href) location.hash = href;
  });
}

/** A chart of values over time. A point has `at`, `value`, `tone` and `href`. */
function scatter(points, {title, width, yAxis, describe}) {
  const times = points.map((point) => point.at);
  const xAxis = dateAxis(smallest(times), largest(times), ticksIn(width));
  const chart = plot({width, height: 200, xAxis, yAxis, title});
  const marks = points.map((point) => ({...point, x: chart.x(point.at), y: chart.y(point.value)}));
  const size = points.length > 2000 ? 2.5 : points.length > 200 ? 4 : 8;
  drawMarks(chart, 'path.dots', ['mark', 'bad'], marks, (mark) => `M${mark.x} ${mark.y}h0`,
    {'stroke-width': size});
  addTips(chart, marks, (mark, x, y) => Math.hypot(mark.x - x, mark.y - y), describe);
  return chart;
}
