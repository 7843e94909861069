"use strict";

// Draws incidents, counts and lanes on one time axis. Text goes in only as text nodes.
class Chart {
  static LEFT = 128;
  static RIGHT = 12;
  static STRIP = 52;
  static STATES = {
    leader: "leader",
    silent: "no records",
    voter: "voter",
    observer: "not a voter",
    active: "active",
    "shutting-down": "shutting down",
    fenced: "fenced",
  };
  static TROUBLED_STATES = ["silent", "shutting-down", "fenced"];
  static SHAPES = { critical: "M0-7L7 0L0 7L-7 0Z", warning: "M0-6L6 5L-6 5Z", info: "M0-3a3 3 0 1 0 .01 0Z" };
  static STEPS = [0.001, 0.005, 0.02, 0.1, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600]
    .concat([2, 3, 6, 12, 24, 48, 168, 720, 2160, 8760].map((hours) => hours * 3600))
    .map((seconds) => seconds * 1000);

  constructor(svg, axis) {
    this.svg = svg;
    this.axis = axis;
    this.data = JSON.parse(svg.dataset.chart);
    this.data.end = Math.max(this.data.end, this.data.start + 1);
    this.from = this.data.start;
    this.to = this.data.end;
  }

  get isZoomed() {
    return this.from > this.data.start || this.to < this.data.end;
  }

  zoom(from, to) {
    const { start, end } = this.data;
    const span = Math.min(Math.max(to - from, 20), end - start);
    this.from = Math.round(Math.min(Math.max((from + to - span) / 2, start), end - span));
    this.to = Math.min(this.from + Math.round(span), end);
  }

  zoneOffset(time) {
    return (this.data.zone.findLast(([from]) => from <= time) ?? this.data.zone[0])[1];
  }

  // Such as 2026-12-25 05:47:13.181, in the zone that the report was written for.
  spell(time) {
    const date = new Date(time + this.zoneOffset(time));
    return isNaN(date) ? `@${time}` : date.toISOString().replace("T", " ").slice(0, -1);
  }

  x(time) {
    const share = Math.min(Math.max((time - this.from) / (this.to - this.from), 0), 1);
    return Chart.LEFT + share * (this.width - Chart.LEFT - Chart.RIGHT);
  }

  // Where a pointer is, in the chart's own units.
  xOf(event) {
    const box = this.svg.getBoundingClientRect();
    return ((event.clientX - box.left) * this.width) / box.width;
  }

  timeAt(x) {
    const share = Math.min(Math.max((x - Chart.LEFT) / (this.width - Chart.LEFT - Chart.RIGHT), 0), 1);
    return Math.round(this.from + share * (this.to - this.from));
  }

  countsAt(time) {
    return (this.data.counts.findLast(([from]) => from <= time) ?? [0, 0, 0]).slice(1);
  }

  add(name, attributes, text, parent = this.svg) {
    const element = document.createElementNS(this.svg.namespaceURI, name);
    Object.entries(attributes).forEach(([key, value]) => element.setAttribute(key, value));
    element.textContent = text ?? "";
    return parent.appendChild(element);
  }

  // `chosenNode` is the id of the node whose lanes are marked, or "".
  draw(incidents, chosenNode, width = this.svg.clientWidth) {
    this.width = Math.max(width, 480);
    this.svg.replaceChildren();
    this.drawPatterns();
    const grid = this.add("g", { class: "grid" });
    let y = this.drawMarks(incidents, 16);
    y = this.drawStrip("offline", 1, y);
    y = this.drawStrip("under-replicated", 2, y);
    y = this.drawLanes(y + 4, chosenNode);
    this.drawAxis(grid, y);
    this.selection = this.add("rect", { class: "selection", y: 0, height: y, width: 0 });
    this.svg.setAttribute("viewBox", `0 0 ${this.width} ${this.drawLegend(y + 12)}`);
  }

  select(x1, x2) {
    this.selection.setAttribute("x", Math.min(x1, x2));
    this.selection.setAttribute("width", Math.abs(x2 - x1));
  }

  // Each state has a texture or a height of its own, so that the lanes read in black and white.
  drawPatterns() {
    const definitions = this.add("defs", {});
    for (const [id, d] of [["fenced", "M-1 1L1-1M0 5L5 0M4 6L6 4"], ["shutting-down", "M1 0V5"]]) {
      const pattern = this.add("pattern", { id, width: 5, height: 5, patternUnits: "userSpaceOnUse" }, "", definitions);
      this.add("rect", { width: 5, height: 5 }, "", pattern);
      this.add("path", { d }, "", pattern);
    }
  }

  // The times are in a picture of their own, which stays in view while the lanes scroll.
  drawAxis(grid, bottom) {
    this.axis.replaceChildren();
    this.axis.setAttribute("viewBox", `0 0 ${this.width} 20`);
    const labels = this.add("g", { class: "grid" }, "", this.axis);
    const least = ((this.to - this.from) * 95) / (this.width - Chart.LEFT);
    const step = Chart.STEPS.find((step) => step >= least) ?? least;
    const offset = this.zoneOffset(this.from);
    const [first, last] = step < 1e3 ? [11, 23] : step < 6e4 ? [11, 19] : step < 36e5 ? [11, 16] : step < 864e5 ? [5, 16] : [0, 10];
    const origin = Math.ceil((this.from + offset) / step) * step - offset;
    for (let tick = 0; tick <= (this.to - origin) / step; tick++) {
      const time = origin + tick * step;
      const x = this.x(time);
      this.add("line", { x1: x, x2: x, y1: 0, y2: bottom }, "", grid);
      this.add("text", { x, y: 13, class: x > this.width - 40 ? "end" : "middle" }, this.spell(time).slice(first, last), labels);
    }
  }

  drawMarks(incidents, y) {
    this.add("text", { x: 0, y: y + 4 }, "incidents");
    const inView = incidents.filter(({ at, isPattern }) => !isPattern && at >= this.from && at <= this.to);
    for (const { id, at, severity, summary } of inView.sort((a, b) => a.rank - b.rank)) {
      // The list has the same links, so the keyboard need not pass hundreds of marks on its way there.
      const link = this.add("a", { href: `#incident-${id}`, tabindex: -1 });
      const mark = { d: Chart.SHAPES[severity], class: `mark ${severity}`, transform: `translate(${this.x(at)} ${y})` };
      this.add("title", {}, `${id}: ${summary}`, this.add("path", mark, "", link));
    }
    return y + 18;
  }

  // Each strip has its own scale, since three offline partitions matter more than thousands that lag.
  drawStrip(name, column, top) {
    const later = this.data.counts.filter(([time]) => time > this.from && time <= this.to);
    const points = [[this.from, ...this.countsAt(this.from)], ...later];
    const peak = points.reduce((most, point) => Math.max(most, point[column]), 0);
    const base = top + Chart.STRIP - 10;
    const y = (count) => base - (count / Math.max(peak, 1)) * (Chart.STRIP - 12);
    const steps = points.map((point) => `H${this.x(point[0]).toFixed(1)}V${y(point[column]).toFixed(1)}`);
    const d = `M${Chart.LEFT} ${base}${steps.join("")}H${this.x(this.to)}V${base}`;
    this.add("line", { x1: Chart.LEFT, x2: this.x(this.to), y1: base, y2: base, class: "base" });
    this.add("path", { d, class: `strip ${name}${peak ? "" : " empty"}`, "data-peak": peak });
    this.add("text", { x: 0, y: base - 18 }, name);
    this.add("text", { x: 0, y: base - 3, class: "faint" }, peak ? `at most ${peak.toLocaleString("en")}` : "none");
    return top + Chart.STRIP;
  }

  drawLanes(top, chosenNode) {
    const height = this.data.lanes.length > 24 ? 12 : 19;
    this.data.lanes.forEach(({ role, id, states }, row) => {
      const middle = top + (row + 0.5) * height;
      const lane = this.add("g", { class: height < 19 ? "lane dense" : "lane", "data-lane": `${role} ${id}` });
      if (String(id) === chosenNode) {
        lane.classList.add("chosen");
        this.add("rect", { class: "highlight", x: 0, y: middle - height / 2, width: this.width, height }, "", lane);
      }
      this.add("text", { x: 0, y: middle + 4, "data-node": id }, `${role} ${id}`, lane);
      const spans = states.map(([from, state], index) => ({ from, to: states[index + 1]?.[0] ?? this.data.end, state }));
      const visible = spans.filter(({ from, to, state }) => state && from <= this.to && to >= this.from);
      // Short spans go on top, or their neighbours would hide them.
      for (const { from, to, state } of visible.sort((a, b) => b.to - b.from - (a.to - a.from))) {
        const bar = this.drawBar(state, this.x(from), this.x(to) - this.x(from), middle, height, lane);
        if (Chart.TROUBLED_STATES.includes(state)) {
          Object.assign(bar.dataset, { state, of: id, from });
        }
        this.add("title", {}, `${role} ${id}: ${Chart.STATES[state]} from ${this.spell(from)} to ${this.spell(to)}`, bar);
      }
    });
    return top + this.data.lanes.length * height + 4;
  }

  drawBar(state, x, width, middle, laneHeight, parent) {
    const height = { observer: 1, voter: 4, active: 4 }[state] ?? laneHeight - 5;
    return this.add("rect", { x, y: middle - height / 2, width: Math.max(width, 2), height, class: state }, "", parent);
  }

  drawLegend(top) {
    const used = new Set(this.data.lanes.flatMap(({ states }) => states.map(([, state]) => state)));
    let [x, y] = [Chart.LEFT, top];
    for (const [state, label] of Object.entries(Chart.STATES).filter(([state]) => used.has(state))) {
      const width = 48 + label.length * 6.5;
      [x, y] = x + width > this.width ? [Chart.LEFT, y + 19] : [x, y];
      this.drawBar(state, x, 22, y, 17, this.svg);
      this.add("text", { x: x + 28, y: y + 4, class: "faint" }, label);
      x += width;
    }
    if (this.data.lanesAreCut) {
      this.add("text", { x: Chart.LEFT, y: (y += 22), class: "faint" }, "The lanes show only the latest changes.");
    }
    return y + 12;
  }
}
