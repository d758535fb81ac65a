// Shows the view that the address names, and handles the keys, the theme and printing.

const VIEWS = new Map([
  ['overview', overviewView],
  ['findings', findingsView],
  ['queries', queriesView],
  ['review', reviewView],
  ['dag', dagView],
  ['history', historyView],
  ['compare', compareView],
  ['about', aboutView],
]);

/** The views that the list of queries leads to. */
const OF_QUERIES = ['dag', 'history', 'compare'];
const PAPER_WIDTH = 650;

function contentWidth() {
  const probe = main.appendChild(html('div.card', html('div')));
  const width = probe.firstChild.clientWidth;
  probe.remove();
  return Math.max(width, 240);
}

function render({printing = false} = {}) {
  if (currentAddress().view === '') {
    history.replaceState(history.state, '', runs.length === 1 ? dagAddress(runs[0].id) : address('overview'));
  }
  const {view, options} = currentAddress();
  hideTip();
  Object.assign(layout, {printing, width: printing ? PAPER_WIDTH : contentWidth()});
  fill(main, (VIEWS.get(view) ?? missingView)(options));
  for (const link of document.querySelectorAll('.top nav a')) {
    if (link.hash === address(OF_QUERIES.includes(view) ? 'queries' : view)) link.setAttribute('aria-current', 'page');
    else link.removeAttribute('aria-current');
  }
  document.title = `${main.querySelector('h1').textContent} · tezlens`;
}

let shownStep = null;

function navigate() {
  if (shownStep) positions.set(shownStep, currentPosition());
  shownStep = historyStep();
  const known = positions.get(shownStep);
  const {finding, vertex} = currentAddress().options;
  unfolded = known?.unfolded ?? new Set([finding]);
  render();
  returnTo(known ?? {top: 0});
  const target = [...main.querySelectorAll('.finding')].find((each) => each.dataset.key === finding) ??
    (vertex && !finding && !main.querySelector('[role=alert]') && main.querySelector('.vertex'));
  if (target && !known) bringIntoView(target);
}

/** Moves to the next or previous vertex of a DAG, or to the link of a list that is next from the focus. */
function step(by) {
  const vertices = [...main.querySelectorAll('tbody [data-vertex]')];
  if (vertices.length > 0) {
    const next = vertices[vertices.findIndex((link) => link.hasAttribute('aria-current')) + by];
    next?.click();
    next?.focus({preventScroll: true});
    return;
  }
  const stops = [...main.querySelectorAll('tbody tr, .finding')].map((item) => item.querySelector('a')).filter(Boolean);
  const from = document.activeElement;
  const follows = (stop) => from.compareDocumentPosition(stop) & Node.DOCUMENT_POSITION_FOLLOWING;
  const isOwn = (stop) => stop.closest('tr, .finding').contains(from);
  const others = stops.filter((stop) => !isOwn(stop));
  (by > 0 ? others.find(follows) : others.findLast((stop) => !follows(stop)))?.focus();
}

function search() {
  if (!main.querySelector('[type=search]')) {
    history.pushState(null, '', address('queries'));
    navigate();
  }
  main.querySelector('[type=search]').focus();
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? 'dark' : 'light';
  fill(document.getElementById('theme'), dark ? 'Light' : 'Dark');
}

/** Reads the theme that was chosen, after storing `choice` if given. A browser may refuse both for a file. */
function chosenTheme(choice) {
  try {
    if (choice) localStorage.setItem('tezlens-theme', choice);
    return localStorage.getItem('tezlens-theme');
  } catch {
    return choice;
  }
}

const switchTheme = () =>
  setTheme(chosenTheme(document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark') === 'dark');

const go = (view) => () => (location.hash = address(view));

const KEYS = new Map([
  ['o', go('overview')],
  ['w', go('review')],
  ['f', go('findings')],
  ['q', go('queries')],
  ['?', go('about')],
  ['/', search],
  ['j', () => step(1)],
  ['k', () => step(-1)],
  ['t', switchTheme],
]);

addEventListener('keydown', (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const typing = event.target.matches('[type=search]');
  // Enter leaves the box for its results.
  const leave = () => {
    const results = event.target.closest('.controls').nextElementSibling;
    results.tabIndex = -1;
    results.focus({preventScroll: true});
  };
  const action = typing ? (event.key === 'Enter' || event.key === 'Escape') && leave : KEYS.get(event.key);
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener('hashchange', navigate);

let beforePrint = null;
addEventListener('beforeprint', () => {
  beforePrint ??= currentPosition();
  render({printing: true});
});
addEventListener('afterprint', () => {
  render();
  returnTo(beforePrint ?? {top: 0});
  beforePrint = null;
});
addEventListener('resize', () => {
  if (layout.printing || contentWidth() === layout.width) return;
  const position = currentPosition();
  render();
  returnTo(position);
});

history.scrollRestoration = 'manual';
const prefersDark = matchMedia('(prefers-color-scheme: dark)');
const followTheme = () => setTheme(chosenTheme() ? chosenTheme() === 'dark' : prefersDark.matches);
prefersDark.addEventListener('change', followTheme);
followTheme();
document.getElementById('theme').addEventListener('click', switchTheme);
document.getElementById('shared').hidden = !fleet.shared;
navigate();
