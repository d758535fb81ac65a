// Shows the view that the address names, and handles the keys, the theme and printing.

const VIEWS = new Map([
  ['overview', overviewView],
  ['findings', findingsView],
  ['queries', queriesView],
  ['dag', dagView],
  ['about', aboutView],
]);

const main = document.querySelector('main');

function render({printing = false} = {}) {
  if (currentAddress().view === '') {
    history.replaceState(null, '', runs.length === 1 ? dagAddress(runs[0].id) : address('overview'));
  }
  const {view, options} = currentAddress();
  hideTip();
  fill(main, (VIEWS.get(view) ?? missingView)(options, {printing}));
  for (const link of document.querySelectorAll('.top nav a')) {
    if (link.hash === address(view === 'dag' ? 'queries' : view)) link.setAttribute('aria-current', 'page');
    else link.removeAttribute('aria-current');
  }
  if (printing) main.querySelectorAll('details').forEach((details) => (details.open = true));
  document.title = `${main.querySelector('h1').textContent} · tezlens`;
}

function navigate() {
  render();
  main.focus({preventScroll: true});
  const vertex = currentAddress().options.vertex && main.querySelector('.vertex');
  if (vertex) vertex.scrollIntoView({block: 'nearest'});
  else scrollTo(0, 0);
}

/** Moves to the next or previous vertex of a DAG, or link of a list. */
function step(by) {
  const links = [...main.querySelectorAll('tbody a')];
  const current = links.findIndex((link) => link.hasAttribute('aria-current'));
  if (current >= 0) {
    links[current + by]?.click();
    return;
  }
  const stops = [...main.querySelectorAll('tbody a, .finding .row a')];
  stops[Math.max(stops.indexOf(document.activeElement) + by, 0)]?.focus();
}

function search() {
  if (!main.querySelector('input')) {
    history.pushState(null, '', address('queries'));
    navigate();
  }
  main.querySelector('input').focus();
}

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? 'dark' : 'light';
  fill(document.getElementById('theme'), dark ? 'Light' : 'Dark');
}

const switchTheme = () => setTheme(document.documentElement.dataset.theme !== 'dark');

const go = (view) => () => (location.hash = address(view));

const KEYS = new Map([
  ['o', go('overview')],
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
  const typing = event.target.matches('input, select');
  const leaving = event.target.matches('input') && (event.key === 'Enter' || event.key === 'Escape');
  const action = leaving ? () => main.focus({preventScroll: true}) : !typing && KEYS.get(event.key);
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener('hashchange', navigate);
addEventListener('beforeprint', () => render({printing: true}));
addEventListener('afterprint', () => render());

const prefersDark = matchMedia('(prefers-color-scheme: dark)');
prefersDark.addEventListener('change', () => setTheme(prefersDark.matches));
setTheme(prefersDark.matches);
document.getElementById('theme').addEventListener('click', switchTheme);
document.getElementById('shared').hidden = !fleet.shared;
navigate();
