"use strict";
// Stored text reaches the page through text nodes and fillText only, never as markup.
const byId = (id) => document.getElementById(id);
const { now, topics, nodes, links, bearings, turns, pending } = JSON.parse(byId("data").textContent);
const canvas = byId("map"), pen = canvas.getContext("2d"), panel = byId("panel");
const MAX_LISTED = 100, MAX_LABELS = 150, MAX_LINKED_DOTS = 120, MAX_SCALE = 160, DAY = 864e5;

const memories = nodes.filter((node) => node.kind !== "entity");
const first = memories.reduce((least, node) => Math.min(least, node.from), now);
const view = { x: 0, y: 0, scale: 1, width: 0, height: 0, time: now, selected: null, found: null };
for (const node of nodes) node.links = [];
for (const [start, end, type] of links) {
  nodes[start].links.push({ heading: bearings[type][0], node: nodes[end] });
  nodes[end].links.push({ heading: bearings[type][1], node: nodes[start] });
}
for (const node of nodes.filter((each) => each.kind === "entity")) {
  node.from = node.links.reduce((least, link) => Math.min(least, link.node.from), Infinity);
}

const number = (count) => count.toLocaleString("en");
const stamp = (time, length = 10) => new Date(time).toISOString().slice(0, length).replace("T", " ");
const begun = (node) => node.from <= view.time;
const holds = (node) => begun(node) && (node.until == null || node.until > view.time);
// At the slider's end, what has yet to begin is drawn too, or it could never be seen.
const drawn = (node) => begun(node) || view.time === now;
const onScreen = ({ x, y }) => [
  (x - view.x) * view.scale + view.width / 2,
  (y - view.y) * view.scale + view.height / 2,
];
const dotRadius = () => Math.min(7, Math.max(0.7, view.scale * 0.5));

// The map

let redrawing = false;
function redraw() {
  if (!redrawing) requestAnimationFrame(() => { redrawing = false; draw(); });
  redrawing = true;
}

function draw() {
  const style = getComputedStyle(document.body), ratio = devicePixelRatio;
  const theme = { ink: style.color, paper: style.backgroundColor, font: style.fontFamily };
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  pen.clearRect(0, 0, view.width, view.height);
  const visible = nodes.filter((node) => {
    const [x, y] = onScreen(node);
    return drawn(node) && x > -9 && y > -9 && x < view.width + 9 && y < view.height + 9;
  });
  topics.forEach(drawDisc);
  pen.strokeStyle = theme.ink;
  if (visible.length <= MAX_LINKED_DOTS) drawLinks(visible, 0.14, new Set(visible));
  if (view.selected && drawn(view.selected)) drawLinks([view.selected], 0.6);
  for (const node of visible) drawDot(node, theme);
  drawLabels(visible, theme);
}

function drawDisc(topic) {
  pen.beginPath();
  pen.arc(...onScreen(topic), topic.radius * view.scale, 0, 2 * Math.PI);
  pen.fillStyle = pen.strokeStyle = topic.colour;
  pen.globalAlpha = 0.07;
  pen.fill();
  pen.globalAlpha = 0.5;
  pen.lineWidth = 1;
  pen.stroke();
}

function drawLinks(some, alpha, among) {
  pen.beginPath();
  for (const node of some) {
    const ends = node.links.filter((link) => (among ? among.has(link.node) : drawn(link.node)));
    for (const link of ends.slice(-MAX_LISTED)) {
      pen.moveTo(...onScreen(node));
      pen.lineTo(...onScreen(link.node));
    }
  }
  pen.globalAlpha = alpha;
  pen.stroke();
}

function drawDot(node, theme) {
  const [x, y] = onScreen(node), radius = dotRadius();
  pen.globalAlpha = view.found && !view.found.has(node) ? 0.12 : 1;
  pen.fillStyle = pen.strokeStyle = node.kind === "entity" ? theme.ink : topics[node.topic].colour;
  pen.lineWidth = Math.min(1.5, radius / 3);
  pen.beginPath();
  if (node.kind === "entity") {
    for (const [i, j] of [[0, -1], [1, 0], [0, 1], [-1, 0]]) pen.lineTo(x + i * radius, y + j * radius);
  } else if (node.pattern) pen.rect(x - radius, y - radius, 2 * radius, 2 * radius);
  else pen.arc(x, y, radius, 0, 2 * Math.PI);
  if (holds(node)) pen.fill();
  else pen.stroke();
  if (node === view.selected) {
    pen.beginPath();
    pen.arc(x, y, radius + 4, 0, 2 * Math.PI);
    Object.assign(pen, { strokeStyle: theme.ink, lineWidth: 2, globalAlpha: 1 }).stroke();
  }
}

// Most important first; a label that would cover an earlier one is left out.
function drawLabels(visible, theme) {
  const taken = [];
  Object.assign(pen, { globalAlpha: 1, textAlign: "center", textBaseline: "middle" });
  function label(text, x, y, width, font, colour) {
    if (taken.length >= MAX_LABELS) return;
    pen.font = `${font} ${theme.font}`;
    const shown = shortened(text, width), half = pen.measureText(shown).width / 2 + 3;
    if (taken.some((box) => Math.abs(box.x - x) < box.half + half && Math.abs(box.y - y) < 16)) return;
    taken.push({ x, y, half });
    Object.assign(pen, { globalAlpha: 0.85, fillStyle: theme.paper }).fillRect(x - half, y - 8, 2 * half, 16);
    Object.assign(pen, { globalAlpha: 1, fillStyle: colour }).fillText(shown, x, y);
  }
  function labelNode(node) {
    const [x, y] = onScreen(node), width = Math.min(300, Math.max(170, view.scale * 3.4));
    label(node.text, x, y + dotRadius() + 11, width, node.kind === "entity" ? "600 12px" : "12px", theme.ink);
  }
  if (visible.includes(view.selected)) labelNode(view.selected);
  const close = view.scale >= 16;
  for (const topic of topics) {
    const [x, y] = onScreen(topic), radius = topic.radius * view.scale;
    const name = radius > 60 ? topic.name : topic.name.split(/, |、/)[0];
    const width = Math.max(110, 2 * radius), middle = close ? y - radius : y;
    const inside = x > 0 && x < view.width && middle > 0 && middle < view.height;
    if (radius > 10 && inside) label(name, x, middle, width, "600 13px", close ? topic.colour : theme.ink);
  }
  const hasRoom = (node) => (node.kind === "entity" ? close : view.scale >= 30);
  const wanted = visible.filter((node) => (view.found ? view.found.has(node) : hasRoom(node)));
  const rank = (node) => (node.kind === "entity" ? 0 : holds(node) ? 1 : 2);
  wanted.sort((one, other) => rank(one) - rank(other)).slice(0, 4 * MAX_LABELS).forEach(labelNode);
}

function shortened(text, width) {
  const characters = [...text.slice(0, 120).replace(/\s+/g, " ")];
  let shown = characters.join("");
  for (let over; characters.length && (over = pen.measureText(shown).width / width) > 1; ) {
    characters.length = Math.min(characters.length - 1, Math.floor(characters.length / over));
    shown = characters.join("").trimEnd() + "…";
  }
  return shown;
}

// Moving about

function frame(discs) {
  if (!discs.length || !view.width || !view.height) return;
  const edges = (axis) => discs.flatMap((disc) => [disc[axis] - disc.radius, disc[axis] + disc.radius]);
  const [[left, right], [top, bottom]] = ["x", "y"].map((a) => [Math.min(...edges(a)), Math.max(...edges(a))]);
  const scale = 0.92 * Math.min(view.width / (right - left), view.height / (bottom - top));
  Object.assign(view, { x: (left + right) / 2, y: (top + bottom) / 2, scale: Math.min(scale, 90) });
  redraw();
}

function zoom(factor, x = view.width / 2, y = view.height / 2) {
  const scale = Math.min(MAX_SCALE, Math.max(0.2, view.scale * factor));
  view.x += (x - view.width / 2) * (1 / view.scale - 1 / scale);
  view.y += (y - view.height / 2) * (1 / view.scale - 1 / scale);
  view.scale = scale;
  redraw();
}

function nodeAt(x, y) {
  let nearest = null, reach = dotRadius() + 5;
  for (const node of nodes) {
    const [nodeX, nodeY] = onScreen(node), distance = Math.hypot(nodeX - x, nodeY - y);
    if (distance < reach && drawn(node)) [nearest, reach] = [node, distance];
  }
  return nearest;
}

let drag = null;
canvas.onpointerdown = (event) => {
  drag = { x: event.offsetX, y: event.offsetY, fromX: view.x, fromY: view.y, moved: false };
  canvas.setPointerCapture(event.pointerId);
};
canvas.onpointermove = ({ offsetX: x, offsetY: y }) => {
  if (!drag) {
    const node = nodeAt(x, y);
    canvas.title = node ? node.text : "";
    canvas.style.cursor = node ? "pointer" : "";
  } else if ((drag.moved ||= Math.hypot(x - drag.x, y - drag.y) > 4)) {
    view.x = drag.fromX - (x - drag.x) / view.scale;
    view.y = drag.fromY - (y - drag.y) / view.scale;
    redraw();
  }
};
canvas.onpointerup = (event) => {
  if (drag && !drag.moved) select(nodeAt(event.offsetX, event.offsetY));
  drag = null;
};
canvas.onpointercancel = () => { drag = null; };
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.offsetX, event.offsetY);
}, { passive: false });

// The side panel

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

function entry(text, note, colour, onclick) {
  const button = element("button", text, element("small", note));
  button.style.borderColor = colour;
  return Object.assign(button, { className: "entry", onclick });
}

function summary(node) {
  if (node.kind === "entity") return `entity · ${number(node.links.length)} memories`;
  const when = node.until == null ? `since ${stamp(node.from)}` : `${stamp(node.from)} to ${stamp(node.until)}`;
  return `${node.kind} · ${node.status} · ${when}`;
}

function listing(heading, some) {
  const newest = [...some].sort((one, other) => other.from - one.from).slice(0, MAX_LISTED);
  return [
    element("h2", heading),
    ...newest.map((node) => entry(node.text, summary(node), topics[node.topic].colour, () => visit(node))),
    some.length > MAX_LISTED ? element("small", `and ${number(some.length - MAX_LISTED)} older`) : "",
  ];
}

function show(...children) {
  panel.replaceChildren(...children);
  panel.scrollTop = 0;
}
const back = () => Object.assign(element("button", "← Back"), { onclick: () => select(null) });

function showNode(node) {
  const sources = (node.sources ?? []).map((index) => turns[index]);
  const headings = [...new Set(node.links.map((link) => link.heading))];
  const under = (heading) => node.links.filter((link) => link.heading === heading).map((link) => link.node);
  show(
    back(), element("h3", node.text), element("small", summary(node)),
    ...(node.verdicts ?? []).map((verdict) => element("small", verdict)),
    sources.length ? element("h2", "Sources") : "",
    ...sources.map(([time, who, text]) => element("p", element("small", `${stamp(time)} · ${who}`), text)),
    node.said > sources.length ? element("small", `and ${number(node.said - sources.length)} older`) : "",
    ...headings.flatMap((heading) => listing(heading, under(heading))),
    ...(node.id ? [element("h2", "Id"), element("small", node.id)] : []),
  );
}

function showTopics() {
  const members = topics.map(() => []);
  for (const node of memories) members[node.topic].push(node);
  show(
    element("small", "● true at this time   ○ not true then\n■ pattern   ◆ entity\nDrag, scroll to zoom, click a dot."),
    pending ? element("p", `Turns not yet judged, and so not drawn: ${number(pending)}.`) : "",
    memories.length ? element("h2", "Topics") : element("p", "There are no memories to draw."),
    ...topics.map((topic, index) => entry(topic.name, number(members[index].length), topic.colour, () => {
      frame([topic]);
      show(back(), ...listing(topic.name, members[index]));
    })),
  );
}

function select(node) {
  view.selected = node;
  if (node) showNode(node);
  else if (view.found) show(...listing(`${number(view.found.size)} found`, [...view.found]));
  else showTopics();
  redraw();
}

function visit(node) {
  Object.assign(view, { x: node.x, y: node.y, scale: Math.max(view.scale, 50) });
  if (!drawn(node)) travel((byId("time").value = 1000));
  select(node);
}

function travel(position) {
  view.time = position === 1000 ? now : first + ((now - first) * position) / 1000;
  byId("date").value = stamp(view.time, now - first < 30 * DAY ? 16 : 10);
  byId("time").ariaValueText = byId("date").value;
  byId("count").value = `${number(memories.filter(holds).length)} of ${number(memories.length)} true then`;
  redraw();
}

byId("time").oninput = (event) => travel(event.target.valueAsNumber);
byId("find").oninput = (event) => {
  const words = event.target.value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (node) => words.every((word) => node.text.toLowerCase().includes(word));
  view.found = words.length ? new Set(nodes.filter(matches)) : null;
  select(null);
};
byId("zoom-in").onclick = () => zoom(1.6);
byId("zoom-out").onclick = () => zoom(1 / 1.6);
byId("fit").onclick = () => frame(topics);
new ResizeObserver(() => {
  const unframed = !view.width || !view.height; // a notebook may lay the page out while hidden
  Object.assign(view, { width: canvas.clientWidth, height: canvas.clientHeight });
  Object.assign(canvas, { width: view.width * devicePixelRatio, height: view.height * devicePixelRatio });
  if (unframed) frame(topics);
  redraw();
}).observe(canvas);
matchMedia("(prefers-color-scheme: dark)").onchange = redraw;
travel((byId("time").value = 1000));
select(null);
