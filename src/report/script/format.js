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

/** "path:line" without the folders, and without the long part of an id in the file's name. */
const shortCitation = (cite) => cite.slice(cite.lastIndexOf('/') + 1).replace(/_\d{13}_\d+/, '…');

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
