// A DAG drawn from left to right, each vertex as late as its consumers allow.

const SCREEN_BOX = {width: 178, height: 62, gapX: 44, gapY: 14, lane: 6};
/** Paper cannot scroll, so a box there has only the vertex's name. */
const PAPER_BOX = {width: 84, height: 24, gapX: 22, gapY: 8, lane: 4};
/** Smaller than this, the names could not be read. */
const SMALLEST_SCALE = 0.8;

/** Nodes with their `column`. An edge that would close a cycle is dropped. */
function graphNodes(vertices) {
  const nodes = vertices.map((vertex) => ({vertex, inputs: [], outputs: []}));
  const named = new Map(nodes.map((node) => [node.vertex.name, node]));
  const finished = new Set();
  const started = new Set();
  const visit = (node) => {
    if (started.has(node)) return;
    started.add(node);
    for (const input of new Set(node.vertex.upstream.map((name) => named.get(name)))) {
      if (input) visit(input);
      if (!finished.has(input)) continue;
      node.inputs.push(input);
      input.outputs.push(node);
    }
    finished.add(node);
  };
  nodes.forEach(visit);
  for (const node of [...finished].reverse()) {
    node.depth = 1 + largest([-1, ...node.outputs.map((output) => output.depth)]);
  }
  return nodes;
}

/**
 * Gives each node a `y`, and returns the edges as lists of nodes. An edge that spans columns gets a
 * thin node in each, so that it passes between the boxes and never behind one.
 */
function layOut(nodes, box) {
  const columns = Array.from({length: largest(nodes.map((node) => node.depth)) + 1}, () => []);
  const edges = [];
  for (const node of nodes) columns[node.depth].push(Object.assign(node, {next: []}));
  for (const node of nodes) {
    const lanes = [node];
    for (const output of node.outputs) {
      const span = node.depth - output.depth;
      while (lanes.length < span) {
        const lane = {depth: node.depth - lanes.length, next: []};
        columns[lane.depth].push(lane);
        lanes.at(-1).next.push(lane);
        lanes.push(lane);
      }
      lanes[span - 1].next.push(output);
      edges.push([...lanes.slice(0, span), output]);
    }
  }
  const mean = (numbers) => sum(numbers) / Math.max(numbers.length, 1);
  for (const column of columns) {
    for (const node of column) node.wanted = mean(node.next.map((next) => next.y));
    column.sort((a, b) => a.wanted - b.wanted);
    let floor = -Infinity;
    for (const node of column) {
      const half = ((node.vertex ? box.height : box.lane) + box.gapY) / 2;
      node.y = Math.max(node.wanted, floor + half);
      floor = node.y + half;
    }
    const drift = mean(column.map((node) => node.y - node.wanted));
    for (const node of column) node.y -= drift;
  }
  return edges;
}

/** `link` gives the attributes of a vertex's link. */
function dagGraph(vertices, link) {
  const box = layout.printing ? PAPER_BOX : SCREEN_BOX;
  const nodes = graphNodes(vertices);
  const edges = layOut(nodes, box);
  const deepest = largest(nodes.map((node) => node.depth));
  const left = (node) => (deepest - node.depth) * (box.width + box.gapX);
  const ys = [...nodes, ...edges.flat()].map((node) => node.y);
  const top = smallest(ys) - box.height / 2 - 4;
  const height = largest(ys) + box.height / 2 + 4 - top;
  const width = deepest * (box.width + box.gapX) + box.width + 8;
  if (layout.printing && width * SMALLEST_SCALE > layout.width) {
    return definitions('facts', vertices.map((vertex) => [`${vertex.label} is fed by`, vertex.upstream.join(', ')]));
  }

  const drawEdge = ([first, ...rest]) => {
    let [d, y] = [`M${left(first) + box.width} ${first.y}`, first.y];
    for (const node of rest) {
      const bend = left(node) - box.gapX / 2 - 4;
      d += `C${bend} ${y} ${bend} ${node.y} ${left(node) - 7} ${node.y}`;
      if (!node.vertex) d += `H${left(node) + box.width}`;
      y = node.y;
    }
    return svg(`path.edge.${first.vertex.path_ms > 0 && rest.at(-1).vertex.path_ms > 0 ? 'critical' : ''}`, {d});
  };
  const drawNode = (node) => {
    const {vertex} = node;
    const troubled = hasFailed(vertex.state) || vertex.verdict === 'mismatch';
    const note = hasFailed(vertex.state) ? vertex.state.toLowerCase()
      : vertex.verdict === 'mismatch' ? 'mismatch'
        : vertex.path_ms > 0 ? `${duration(vertex.path_ms)} on the path` : vertex.limit && limitLabel(vertex.limit).toLowerCase();
    const tasks = vertex.tasks == null ? 'tasks unknown' : counted(vertex.tasks, 'task');
    const time = vertex.ms != null && duration(vertex.ms);
    return svg('g', {transform: `translate(${left(node)} ${node.y - box.height / 2})`},
      node.inputs.length > 0 && svg('path.arrow', {d: `M-1 ${box.height / 2}l-8 -4v8z`}),
      svg(`a.${troubled ? 'bad' : ''}.${vertex.path_ms > 0 ? 'critical' : ''}`, link(vertex),
        svg('title', [vertex.label, vertex.tables].filter(Boolean).join(': ')),
        svg('rect', {width: box.width, height: box.height, rx: 8}),
        layout.printing ? svg('text.name', {x: 7, y: 16}, abridged(vertex.label, 11)) : [
          svg('text', {x: 10, y: 19}, svg('tspan.name', abridged(vertex.label, 18)),
            vertex.tables && vertex.label.length < 14 &&
              svg('tspan', {dx: 7}, abridged(vertex.tables, 20 - vertex.label.length))),
          svg('text.count', {x: 10, y: 37}, [tasks, time].filter(Boolean).join(' · ')),
          svg('text', {x: 10, y: 53}, note),
        ]));
  };
  return html('div.scroll', svg('svg.graph',
    {viewBox: `-4 ${top} ${width} ${height}`, role: 'group', 'aria-label': 'The DAG',
      style: `max-width:${width}px;min-width:${width * SMALLEST_SCALE}px`},
    edges.map(drawEdge), nodes.map(drawNode)));
}
