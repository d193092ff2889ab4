"use strict";

/**
 * @typedef {object} Entry
 * @property {string} id
 * @property {string} date
 * @property {string} title
 * @property {string} status
 * @property {string} kind
 * @property {string | null} component
 * @property {string | null} phenotype
 * @property {string | null} layer
 * @property {string | null} superseded_by
 * @property {string | null} commit
 * @property {string[]} files_changed
 * @property {string[]} trace_refs
 * @property {Record<string, string>} [related_files]
 * @property {string} html  Made safe by hcl. Nothing else on this page is parsed as markup.
 *
 * @typedef {{layer: string | null, shipped: number, ended: number, median_days: number | null}} LayerStats
 * @typedef {{matrix: Record<string, Record<string, number>>, shipped: number, layers: LayerStats[], ended: unknown[], open: unknown[]}} Stats
 * @typedef {{layer: string, name: string, fits_when: string}} Rung
 * @typedef {{phenotype?: string, component?: string, layer?: string}} Choice
 */

const PAGE = 100;
const DAY = 86400000;

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{name: string | null, today: string, ladder: Rung[], stats: Stats, entries: Entry[]}} */
const log = JSON.parse(part("data").textContent ?? "");
const byId = new Map(log.entries.map((entry) => [entry.id, entry]));
const search = /** @type {HTMLInputElement} */ (part("search"));
const currentOnly = /** @type {HTMLInputElement} */ (part("current"));
const dialog = /** @type {HTMLDialogElement} */ (part("entry"));

/** @type {Choice} */
let choice = {};
let shown = PAGE;
/** @type {Map<Entry, string>} */
const searchable = new Map();

/**
 * @param {string} tag  With `svg:` in front for a part of a drawing.
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function make(tag, attributes = {}, ...children) {
  const element = tag.startsWith("svg:")
    ? document.createElementNS(/** @type {string} */ (part("timeline").namespaceURI), tag.slice(4))
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {Entry} entry */
const address = (entry) => `#${encodeURIComponent(entry.id)}`;

/**
 * A button that filters by a choice, and clears it when pressed again.
 * @param {Choice} chosen
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
function chooser(chosen, attributes, ...children) {
  const key = JSON.stringify(chosen);
  const button = make("button", { ...attributes, "data-choice": key }, ...children);
  button.addEventListener("click", () => {
    choice = JSON.stringify(choice) === key ? {} : chosen;
    refilter();
  });
  return button;
}

function drawFigures() {
  const { shipped, layers, ended, open } = log.stats;
  const inPrompt = layers.find((layer) => layer.layer === "prompt")?.shipped ?? 0;
  const figures = {
    entries: String(log.entries.length),
    "fixes in the system prompt": `${inPrompt} of ${shipped}`,
    "fixes that did not last": `${ended.length} of ${shipped}`,
    "open questions": String(open.length),
  };
  part("today").textContent = log.today;
  part("name").textContent = log.name;
  document.title = `${log.name ?? ""} · Harness changelog`;
  for (const [label, value] of Object.entries(figures)) {
    part("figures").append(make("div", {}, make("dt", {}, label), make("dd", {}, value)));
  }
}

function drawMatrix() {
  const columns = Object.entries(log.stats.matrix).map(([phenotype, counts]) => ({ phenotype, counts: new Map(Object.entries(counts)) }));
  columns.sort((a, b) => Number(a.phenotype === "none") - Number(b.phenotype === "none"));
  const components = [...new Set(columns.flatMap(({ counts }) => [...counts.keys()]))].sort();
  const most = Math.max(...columns.flatMap(({ counts }) => [...counts.values()]));
  const header = columns.map(({ phenotype }) => make("th", { scope: "col", style: `width: ${100 / columns.length}%` }, chooser({ phenotype }, {}, phenotype)));
  const rows = components.map((component) => {
    const cells = columns.map(({ phenotype, counts }) => {
      const count = counts.get(component);
      if (!count) return make("td");
      // The middle of the scale is skipped: neither dark nor light text reads well on it.
      const hot = count / most > 0.6;
      const heat = hot ? 55 + (45 * count) / most : 10 + (55 * count) / most;
      const attributes = { style: `--heat: ${heat}%`, class: hot ? "hot" : "", "aria-label": `${phenotype} in ${component}: ${count}` };
      return make("td", {}, chooser({ phenotype, component }, attributes, String(count)));
    });
    return make("tr", {}, make("th", { scope: "row" }, chooser({ component }, {}, component)), ...cells);
  });
  part("matrix").append(make("thead", {}, make("tr", {}, make("th"), ...header)), make("tbody", {}, ...rows));
}

function drawLadder() {
  const most = Math.max(1, ...log.stats.layers.map((layer) => layer.shipped));
  log.ladder.forEach((rung, index) => {
    const { shipped, ended, median_days: days } = log.stats.layers[index];
    const bars = [shipped - ended, ended].map((count) => make("i", { style: `width: ${(100 * count) / most}%` }));
    const title = `Fits when ${rung.fits_when}.${ended ? ` ${ended} of ${shipped} ended, after a median of ${days} days.` : ""}`;
    const cells = [make("span", {}, `${index + 1}. ${rung.name}`), make("span", { class: "bar" }, ...bars), make("b", {}, String(shipped))];
    part("ladder").append(chooser({ layer: rung.layer }, { title }, ...cells));
  });
}

/** @param {Entry[]} entries  Newest first. */
function drawTimeline(entries) {
  const svg = part("timeline");
  const width = svg.getBoundingClientRect().width;
  const [narrow, dense] = [width < 560, entries.length > 200];
  const [left, right, laneHeight] = [narrow ? 10 : 140, width - 10, narrow ? 42 : 32];
  const lanes = [...new Set(entries.map((entry) => entry.component ?? "none"))].sort();
  const times = entries.map((entry) => Date.parse(entry.date));
  const [start, end] = [(times.at(-1) ?? 0) - DAY, (times[0] ?? 0) + DAY];
  /** @param {number} time */
  const x = (time) => left + ((right - left) * (time - start)) / (end - start);
  /** @param {number} lane */
  const y = (lane) => (lane + 0.7) * laneHeight;
  const drawing = document.createDocumentFragment();
  lanes.forEach((lane, index) => {
    drawing.append(make("svg:line", { x1: left, x2: right, y1: y(index), y2: y(index) }));
    drawing.append(make("svg:text", { x: 0, y: y(index) + (narrow ? -13 : 4) }, lane));
  });
  const step = DAY * Math.ceil((end - start) / DAY / (narrow ? 3 : 7));
  for (let time = start + DAY; entries.length && x(time) < right - 36; time += step) {
    const place = { x: Math.max(36, x(time)), y: y(lanes.length) - 4, "text-anchor": "middle" };
    drawing.append(make("svg:text", place, new Date(time).toISOString().slice(0, 10)));
  }
  const points = new Map(entries.map((entry, index) => {
    // Entries of one day would hide each other.
    const nudge = times[index] === times[index - 1] || times[index] === times[index + 1] ? ((index % 3) - 1) * 7 : 0;
    return [entry.id, { entry, cx: x(times[index]), cy: y(lanes.indexOf(entry.component ?? "none")) + nudge }];
  }));
  for (const from of points.values()) {
    const to = points.get(from.entry.superseded_by ?? "");
    if (to) drawing.append(make("svg:path", { d: `M${from.cx} ${from.cy}Q${(from.cx + to.cx) / 2} ${Math.min(from.cy, to.cy) - 14} ${to.cx} ${to.cy}` }));
  }
  for (const { entry, cx, cy } of points.values()) {
    const dot = make("svg:circle", { cx, cy, r: dense ? 2 : 6, class: entry.status }, make("svg:title", {}, `${entry.date} ${entry.title}`));
    drawing.append(make("svg:a", { href: address(entry), tabindex: -1 }, dot));
  }
  svg.setAttribute("height", String(y(lanes.length)));
  svg.classList.toggle("dense", dense);
  svg.replaceChildren(drawing);
}

/** @param {Entry} entry */
function textOf(entry) {
  let text = searchable.get(entry);
  if (text === undefined) {
    const prose = entry.html.replace(/<h3>.*?<\/h3>|<[^>]*>/g, "").replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
    const names = [entry.id, entry.title, entry.component, entry.phenotype, entry.commit, ...entry.files_changed, ...entry.trace_refs];
    text = [...names, ...Object.keys(entry.related_files ?? {}), prose].join(" ").toLowerCase();
    searchable.set(entry, text);
  }
  return text;
}

function matching() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const wanted = /** @type {[keyof Choice, string][]} */ (Object.entries(choice));
  return log.entries.filter((entry) =>
    wanted.every(([key, value]) => (entry[key] ?? "none") === value)
    && !(currentOnly.checked && entry.superseded_by)
    && words.every((word) => textOf(entry).includes(word)));
}

/** @param {Entry[]} entries */
function drawList(entries) {
  part("entries").replaceChildren(...entries.slice(0, shown).map((entry) => {
    const status = entry.status === "shipped" ? "" : make("span", { class: "status" }, entry.status);
    const meta = make("span", { class: "meta" }, [entry.phenotype, entry.component].filter(Boolean).join(" · "), status);
    return make("li", {}, make("a", { href: address(entry) }, make("span", { class: "id" }, entry.date), make("span", {}, entry.title), meta));
  }));
  part("more").hidden = entries.length <= shown;
}

function refilter() {
  const entries = matching();
  shown = PAGE;
  for (const button of document.querySelectorAll("[data-choice]")) {
    button.setAttribute("aria-pressed", String(button.getAttribute("data-choice") === JSON.stringify(choice)));
  }
  part("clear").hidden = Object.keys(choice).length === 0;
  part("clear").textContent = `${Object.values(choice).join(" in ")} ✕`;
  part("count").textContent = `${entries.length} of ${log.entries.length}`;
  drawList(entries);
  drawTimeline(entries);
}

function openFromAddress() {
  const entry = log.entries.find((entry) => address(entry) === location.hash);
  if (!entry) return dialog.close();
  /** @param {Entry | undefined} other */
  const link = (other) => (other ? [make("a", { href: address(other) }, `${other.id} — ${other.title}`)] : []);
  const facts = {
    "superseded by": link(byId.get(entry.superseded_by ?? "")),
    supersedes: log.entries.filter((other) => other.superseded_by === entry.id).flatMap(link),
    status: [`${entry.status} (${entry.kind})`],
    component: [entry.component ?? "none"],
    phenotype: [entry.phenotype ?? "none"],
    files: entry.files_changed,
    related: Object.entries(entry.related_files ?? {}).map(([path, why]) => `${path}: ${why}`),
    traces: entry.trace_refs,
    commit: entry.commit ? [entry.commit] : [],
  };
  const rows = Object.entries(facts).filter(([, values]) => values.length);
  const list = rows.flatMap(([label, values]) => [make("dt", {}, label), ...values.map((value) => make("dd", {}, value))]);
  const [close, prose] = [make("button", { class: "close" }, "Close"), make("div")];
  close.addEventListener("click", () => dialog.close());
  prose.innerHTML = entry.html;
  const heading = [make("p", { class: "id" }, `${entry.id} · ${entry.date}`), make("h2", { id: "entry-title" }, entry.title)];
  dialog.replaceChildren(close, ...heading, make("dl", {}, ...list), prose);
  dialog.dataset.address = address(entry);
  if (!dialog.open) dialog.showModal();
}

search.addEventListener("input", refilter);
currentOnly.addEventListener("change", refilter);
part("clear").addEventListener("click", () => {
  choice = {};
  refilter();
});
part("more").addEventListener("click", () => {
  shown += PAGE;
  drawList(matching());
});
dialog.addEventListener("close", () => {
  // This event comes late, when the address may already name another entry.
  if (!dialog.open && location.hash === dialog.dataset.address) history.replaceState(null, "", location.pathname + location.search);
});
window.addEventListener("hashchange", openFromAddress);
window.addEventListener("resize", () => drawTimeline(matching()));

drawFigures();
drawMatrix();
drawLadder();
refilter();
openFromAddress();
