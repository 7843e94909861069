
// Filters the incidents, and ties them to the chart.
const byId = (id) => document.getElementById(id);
const RANKS = ["info", "warning", "critical"];
const PRINT_WIDTH = 900;
const MOST_OPENED_FOR_PRINT = 10;

const chart = byId("chart") && new Chart(byId("chart"));
const incidents = [...document.querySelectorAll(".incident")].map((element) => ({
  element,
  id: element.querySelector(".id").textContent,
  summary: element.querySelector(".what").textContent,
  text: [...element.querySelectorAll(".what, dd, td:last-child")].map((part) => part.textContent).join("\n").toLowerCase(),
  severity: element.dataset.severity,
  rank: RANKS.indexOf(element.dataset.severity),
  isPattern: element.classList.contains("pattern"),
  nodes: element.dataset.nodes.split(" "),
  at: Number(element.dataset.at),
  from: Number(element.dataset.from),
  to: Number(element.dataset.to),
}));
const shown = () => incidents.filter(({ element }) => !element.hidden);

function refresh() {
  const [words, least, node] = ["search", "severity", "node"].map((id) => byId(id).value);
  for (const { element, text, rank, nodes, from, to } of incidents) {
    element.hidden = !(
      text.includes(words.trim().toLowerCase()) &&
      rank >= RANKS.indexOf(least) &&
      (node === "" || nodes.includes(node)) &&
      (!chart?.isZoomed || (from <= chart.to && to >= chart.from))
    );
  }
  byId("shown").textContent = shown().length < incidents.length ? `${shown().length} of ${incidents.length} shown` : "";
  if (chart) {
    byId("window").textContent = chart.isZoomed ? `${chart.spell(chart.from)} to ${chart.spell(chart.to)}` : "";
    chart.draw(shown());
  }
}

function zoom(from, to) {
  chart.zoom(from, to);
  refresh();
}

// Opens an incident, even one that the filters hide.
function reveal(hash) {
  const element = incidents.find(({ id }) => hash === `#incident-${id}`)?.element;
  if (element) {
    Object.assign(element, { hidden: false, open: true });
    element.scrollIntoView();
  }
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
      refresh();
    }
  });
}

// On paper nothing can be opened, so the gravest incidents are opened beforehand.
function connectPrinting() {
  let opened = [];
  addEventListener("beforeprint", () => {
    opened = shown().filter(({ element, severity }) => severity === "critical" && !element.open).slice(0, MOST_OPENED_FOR_PRINT);
    opened.forEach(({ element }) => (element.open = true));
    chart?.draw(shown(), PRINT_WIDTH);
  });
  addEventListener("afterprint", () => {
    opened.forEach(({ element }) => (element.open = false));
    chart?.draw(shown());
  });
}

document.body.classList.add("scripted");
["search", "severity", "node"].forEach((id) => byId(id).addEventListener("input", refresh));
addEventListener("click", ({ target }) => reveal(target.closest?.("a")?.getAttribute("href")));
connectPrinting();
if (chart) {
  const ids = [...new Set(chart.data.lanes.map(({ id }) => id))].sort((a, b) => a - b);
  byId("node").append(...ids.map((id) => new Option(`Node ${id}`, id)));
  connectButtons();
  connectPointer();
  addEventListener("resize", () => chart.draw(shown()));
}
refresh();
reveal(location.hash);
