// The reader's place in a view: what is unfolded, what has the focus, and how far it is scrolled.
// Each step of the browser's history has its own, so Back returns to it.

const main = document.querySelector('main');
const positions = new Map();
let unfolded = new Set();

const focusStops = () => [...main.querySelectorAll('a[href], button, input, select, summary, [tabindex="0"]')];

const currentPosition = () => ({unfolded, focus: focusStops().indexOf(document.activeElement), top: scrollY});

function returnTo(position) {
  (focusStops()[position.focus] ?? main).focus({preventScroll: true});
  scrollTo(0, position.top);
}

function bringIntoView(node) {
  node.focus({preventScroll: true});
  node.scrollIntoView({block: node.offsetHeight > innerHeight / 2 ? 'start' : 'nearest'});
}

/** What tells this step of the history from the others. */
function historyStep() {
  if (history.state == null) history.replaceState(`${Date.now()} ${positions.size}`, '');
  return history.state;
}

/** A part that opens on request, and is built only then. On paper it is open if `printed`. */
function fold(key, title, content, {printed = true} = {}) {
  const body = html('div.stack');
  const open = unfolded.has(key) || (layout.printing && printed);
  if (open) fill(body, content());
  else if (layout.printing) return null;
  const toggle = ({target}) => {
    if (layout.printing || !target.isConnected) return;
    if (target.open) unfolded.add(key);
    else unfolded.delete(key);
    if (target.open && !body.hasChildNodes()) fill(body, content());
  };
  return html('details', {open, toggle}, html('summary', title), body);
}
