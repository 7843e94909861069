
// Filters the incidents, and ties them to the chart.
const byId = (id) => document.getElementById(id);
const RANKS = ["info", "warning", "critical"];
const PRINT_WIDTH = 900;

const chart = byId("chart") && new Chart(byId("chart"), byId("axis"));
const rows = byId("rows").dataset;
// Undefined if the page had no room for the index of topics.
const topics = rows.topics && JSON.parse(rows.topics);
const incidents = [...document.querySelectorAll(".incident")].map((element) => ({
  element,
  id: element.querySelector(".id").textContent,
  summary: element.querySelector(".what").textContent,
  text: [...element.querySelectorAll(".what, dd, td:last-child")].map((part) => part.textContent).join("\n").toLowerCase(),
  topics: BigInt(element.dataset.topics ?? 0),
  severity: element.dataset.severity,
  rank: RANKS.indexOf(element.dataset.severity),
  isPattern: element.classList.contains("pattern"),
  nodes: element.dataset.nodes.split(" "),
  at: Number(element.dataset.at),
  from: Number(element.dataset.from),
  to: Number(element.dataset.to),
}));
const shown = () => incidents.filter(({ element }) => !element.hidden);
const draw = (width) => chart?.draw(shown(), byId("node").value, width);
// The incident that a link asked for. It is shown in spite of the filters, until they change.
let linked = null;

// One bit for each topic whose name is wanted.
function topicBits(isWanted) {
  return BigInt(`0b0${(topics ?? []).map((name) => Number(isWanted(name))).reverse().join("")}`);
}

// A topic's whole name finds what `timeline --topic` finds. Other words are looked for in the text and in topics' names.
function searchFor(words) {
  const exact = topicBits((name) => name === words);
  if (exact) {
    return { isComplete: true, matches: (incident) => (incident.topics & exact) !== 0n };
  }
  const lower = words.toLowerCase();
  const similar = topicBits((name) => name.toLowerCase().includes(lower));
  return {
    isComplete: words === "" || rows.lacksEvents === undefined,
    matches: (incident) => incident.text.includes(lower) || (incident.topics & similar) !== 0n,
  };
}

function caveat(search, isFiltered) {
  const leftOut = Number(rows.leftOut);
  const reasons = [];
  if (isFiltered && leftOut > 0) {
    reasons.push(`${leftOut.toLocaleString("en")} incidents are not on this page`);
  }
  if (!search.isComplete) {
    reasons.push("this page holds only some events of each incident");
  }
  const complete = "kraftlog timeline with --topic, --partition or --broker covers the whole log";
  return reasons.length ? `This result is partial: ${reasons.join(", and ")}. The command ${complete}.` : "";
}

function refresh() {
  const [words, least, node] = ["search", "severity", "node"].map((id) => byId(id).value.trim());
  const search = searchFor(words);
  for (const incident of incidents) {
    const isWanted =
      search.matches(incident) &&
      incident.rank >= RANKS.indexOf(least) &&
      (node === "" || incident.nodes.includes(node)) &&
      (!chart?.isZoomed || (incident.from <= chart.to && incident.to >= chart.from));
    incident.element.hidden = !isWanted && incident !== linked;
  }
  byId("shown").textContent = shown().length < incidents.length ? `${shown().length} of ${incidents.length} shown` : "";
  byId("partial").textContent = caveat(search, words !== "" || node !== "" || least !== RANKS[0]);
  byId("partial").hidden = byId("partial").textContent === "";
  if (chart) {
    byId("window").textContent = chart.isZoomed ? `${chart.spell(chart.from)} to ${chart.spell(chart.to)}` : "";
  }
  draw();
}

function filter() {
  linked = null;
  refresh();
}

function zoom(from, to) {
  chart.zoom(from, to);
  filter();
}

// Opens an incident, even one that the filters hide.
function reveal(hash) {
  const incident = incidents.find(({ id }) => hash === `#incident-${id}`);
  if (incident) {
    linked = incident;
    refresh();
    incident.element.open = true;
    incident.element.scrollIntoView();
  }
}

// The address always names the row that was opened last, so that it can be passed on.
function connectAddress() {
  addEventListener("hashchange", () => reveal(location.hash));
  // A link to the address that the page already has changes nothing, and so fires no event.
  addEventListener("click", ({ target }) => {
    if (target.closest?.("a")?.getAttribute("href") === location.hash) {
      reveal(location.hash);
    }
  });
  for (const { element } of incidents) {
    element.querySelector("summary").addEventListener("click", () => {
      const isOpening = !element.open;
      if (isOpening || location.hash === `#${element.id}`) {
        history.replaceState(null, "", isOpening ? `#${element.id}` : location.pathname + location.search);
      }
    });
  }
  // After Back, the browser fills the filters in again only once the page is shown, and fires no event for that.
  addEventListener("pageshow", () => setTimeout(refresh));
}

// The incident in which a lane's bar began.
function incidentOf({ state, of: node, from }) {
  const isAbout = ({ element: { dataset }, nodes }) =>
    state === "silent" ? dataset.silence !== undefined && nodes.includes(node) : dataset.away === node;
  return incidents.findLast((incident) => isAbout(incident) && incident.from <= Number(from) && incident.to >= Number(from));
}

function connectButtons() {
  const moves = { in: [0.25, -0.25], out: [-0.5, 0.5], earlier: [-0.5, -0.5], later: [0.5, 0.5] };
  for (const [name, [left, right]] of Object.entries(moves)) {
    byId(`zoom-${name}`).addEventListener("click", () => {
      const span = chart.to - chart.from;
      zoom(chart.from + left * span, chart.to + right * span);
    });
  }
  byId("zoom-all").addEventListener("click", () => zoom(chart.data.start, chart.data.end));
  for (const { element, from, to } of incidents) {
    element.querySelector(".locate")?.addEventListener("click", () => {
      const margin = Math.max((to - from) / 10, 1000);
      zoom(from - margin, to + margin);
      byId("time").scrollIntoView();
    });
  }
}

function connectPointer() {
  let anchor = null;
  chart.svg.addEventListener("pointerdown", (event) => {
    anchor = event.button === 0 && chart.xOf(event) >= Chart.LEFT ? chart.xOf(event) : null;
  });
  chart.svg.addEventListener("pointermove", (event) => {
    const x = chart.xOf(event);
    if (x >= Chart.LEFT) {
      const [offline, lagging] = chart.countsAt(chart.timeAt(x)).map((count) => count.toLocaleString("en"));
      byId("readout").textContent = `${chart.spell(chart.timeAt(x))}: ${offline} offline, ${lagging} under-replicated`;
      chart.select(anchor ?? x - 1, x);
    }
  });
  // A swipe that scrolls the page ends like this, and not with pointerup.
  addEventListener("pointercancel", () => (anchor = null));
  addEventListener("pointerup", (event) => {
    const [from, to] = [anchor ?? chart.xOf(event), chart.xOf(event)].sort((a, b) => a - b);
    anchor = null;
    if (to - from > 5) {
      zoom(chart.timeAt(from), chart.timeAt(to));
    }
  });
  chart.svg.addEventListener("click", ({ target }) => {
    if (target.dataset.node !== undefined) {
      byId("node").value = byId("node").value === target.dataset.node ? "" : target.dataset.node;
      filter();
    }
    const incident = target.dataset.state && incidentOf(target.dataset);
    if (incident) {
      location.hash = incident.element.id;
      reveal(location.hash);
    }
  });
}

// On paper nothing can be opened, so the critical incidents are opened beforehand.
function connectPrinting() {
  let opened = [];
  addEventListener("beforeprint", () => {
    opened = shown().filter(({ element, severity }) => severity === "critical" && !element.open);
    opened.forEach(({ element }) => (element.open = true));
    draw(PRINT_WIDTH);
  });
  addEventListener("afterprint", () => {
    opened.forEach(({ element }) => (element.open = false));
    draw();
  });
}

document.body.classList.add("scripted");
["search", "severity", "node"].forEach((id) => byId(id).addEventListener("input", filter));
connectAddress();
connectPrinting();
if (chart) {
  const ids = [...new Set(chart.data.lanes.map(({ id }) => id))].sort((a, b) => a - b);
  byId("node").append(...ids.map((id) => new Option(`Node ${id}`, id)));
  connectButtons();
  connectPointer();
  addEventListener("resize", () => draw());
}
refresh();
reveal(location.hash);
