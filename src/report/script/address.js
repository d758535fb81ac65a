// The page's state lives in the address, as #/view?key=value, so that any view can be linked to.

function currentAddress() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return {view, options: Object.fromEntries(new URLSearchParams(query))};
}

function address(view, options = {}) {
  const query = String(new URLSearchParams(Object.entries(options).filter(([, value]) => value)));
  return `#/${view}${query && '?'}${query}`;
}

const dagAddress = (id, vertex) => address('dag', {id, vertex});

/** Records a search, sort or page in the address, without a step in the browser's history. */
function remember(changes) {
  const {view, options} = currentAddress();
  history.replaceState(history.state, '', address(view, {...options, ...changes}));
}
