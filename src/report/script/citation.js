// Citations, as short as they can be while no two files of the page look alike.

let shortPaths = null;

const pathOf = (cite) => cite.replace(/:\d+$/, '');

/** Ever longer forms of a path: its file's name without the long part of an id, then with each folder. */
function formsOf(path) {
  const parts = path.split('/');
  const ends = parts.map((_, index) => parts.slice(-1 - index).join('/'));
  return [ends[0].replace(/_\d{13}_/, '…'), ...ends];
}

function shortenCitedPaths() {
  const quoted = new Set();
  for (const block of document.querySelectorAll('script[type="application/json"]')) {
    for (const [, path] of block.textContent.matchAll(/cite":("(?:[^"\\]|\\.)*?):\d+"/g)) quoted.add(path);
  }
  const paths = [...quoted].map((path) => JSON.parse(`${path}"`));
  const owners = new Map(grouped(paths, (path) => new Set(formsOf(path))));
  return new Map(paths.map((path) => [path, formsOf(path).find((form) => owners.get(form).length === 1)]));
}

function citation(cite) {
  if (!cite) return null;
  shortPaths ??= shortenCitedPaths();
  const path = pathOf(cite);
  return html('span.dim.small.cite', {title: cite}, shortPaths.get(path) ?? path,
    html('span.fixed', cite.slice(path.length)));
}
