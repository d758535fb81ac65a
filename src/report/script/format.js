// Numbers, times and tezlens's vocabulary, as the page words them. Null is unknown throughout.

const UNKNOWN = '–';
const NUMBER_FORMAT = new Intl.NumberFormat('en-US');

const commas = (number) => (number == null ? UNKNOWN : NUMBER_FORMAT.format(number));

const counted = (number, noun, plural = `${noun}s`) =>
  `${commas(number)} ${number === 1 ? noun : plural}`;

function bytes(size) {
  if (size == null) return UNKNOWN;
  let power = 0;
  for (; Math.abs(size) >= 1024; size /= 1024) power++;
  return power ? `${size.toFixed(1)} ${'KMGTPEZ'[power - 1]}iB` : `${size} B`;
}

function duration(ms) {
  if (ms == null) return UNKNOWN;
  const seconds = Math.floor(ms / 1000);
  if (seconds < 1) return `${Math.round(ms)} ms`;
  if (seconds < 60) return `${(ms / 1000).toFixed(1)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${commas(Math.floor(seconds / 3600))} h ${Math.floor((seconds % 3600) / 60)} min`;
}

/** A duration without its zeros, for an axis. */
const roundDuration = (ms) => (ms ? duration(ms).replace(/\.0(?= )| 0 (s|min)$/, '') : '0');

/** "2024-03-01 14:05:09". Never shifted to the reader's zone, so that it matches the logs. */
const dateTime = (ms) => new Date(ms).toJSON()?.slice(0, 19).replace('T', ' ') ?? UNKNOWN;

const startTime = (dag) => (dag.at == null ? UNKNOWN : dateTime(dag.at));

const words = (name) => name.replaceAll('_', ' ');

/** A size in bytes that may have to be typed or checked: "256.0 MiB (268,435,456)". */
const exactBytes = (size) => (Math.abs(size) < 1024 ? bytes(size) : `${bytes(size)} (${commas(size)})`);

/** Memory over time. Below an hour's worth it is in minutes, which would otherwise read as 0. */
function memoryHours(mbSeconds) {
  if (mbSeconds == null) return UNKNOWN;
  const hours = mbSeconds / 1024 / 3600;
  if (hours < 1) return `${(hours * 60).toFixed(1)} GiB-min`;
  return `${hours < 100 ? hours.toFixed(1) : commas(Math.round(hours))} GiB-h`;
}

const percent = (part, whole) => (part < whole / 200 ? '<1%' : `${Math.round((100 * part) / whole)}%`);

/** "+25%", or "–" if either is unknown or there was nothing before. */
function growth(before, after) {
  if (!before || after == null) return UNKNOWN;
  const change = Math.round((100 * (after - before)) / before);
  return `${change > 0 ? '+' : ''}${commas(change)}%`;
}

/** A setting's value, with its unit where the key tells one. */
function settingValue(key, value) {
  if (!/^\d+$/.test(value)) return value;
  if (/[.-]mb$|^hive\.tez\.container\.size$/.test(key)) return `${commas(Number(value))} MB`;
  const inBytes = /grouping\.m(in|ax)-size$|\.m(in|ax)size$|block\.?size$|bytes\.per\.reducer$|task\.size$|input-size$/;
  return inBytes.test(key) ? exactBytes(Number(value)) : value;
}

const abridged = (text, width) => (text.length > width ? `${text.slice(0, width - 1)}…` : text);

/** For each `limited_by`: its label, and what it means. */
const LIMITS = {
  slots: ['Queue headroom', 'The slots in free queue memory, times the waves.'],
  min_size: ['Minimum size', 'Tasks would have been smaller than tez.grouping.min-size.'],
  max_size: ['Maximum size', 'Tasks would have been larger than tez.grouping.max-size.'],
  split_count: ['Forced count', 'tez.grouping.split-count was set.'],
  input_splits: ['Input splits', 'There were no more splits than tasks wanted, so each became a task.'],
  plan: ['Query plan', 'The count was fixed when the query was compiled.'],
  auto_reduce: ['Auto-reduce', 'Tez merged planned reducers once it saw their input.'],
  bucket_join: ['Bucket join', 'Splits were grouped bucket by bucket.'],
  input_format: ['Input format', 'The input format makes a task of each split.'],
  client_splits: ['Client splits', 'The splits were made before the DAG was submitted.'],
  unknown: ['Unknown', 'The logs lack the lines that would tell.'],
};

const limitLabel = (limit) => LIMITS[limit ?? 'unknown']?.[0] ?? words(limit);

const hasFailed = (state) => state != null && state !== 'SUCCEEDED' && state !== 'RUNNING';

const sum = (numbers) => numbers.reduce((total, number) => total + (number ?? 0), 0);
const largest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
const smallest = (numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity);

/** The sum of those numbers that are known, or null if none is. */
const knownSum = (numbers) => (numbers.some((number) => number != null) ? sum(numbers) : null);

/** Pairs of a key and the items that have it. `keysOf` gives an item's keys, of which it may have several. */
function grouped(items, keysOf) {
  const groups = new Map();
  for (const item of items) {
    for (const key of keysOf(item)) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key).push(item);
    }
  }
  return [...groups];
}
