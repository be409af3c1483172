// Line charts in SVG. They need element.js and figures.css. All text is set as text, never as markup.
"use strict";
(() => {
  const { element } = Hawksbill;
  const WIDTH = 460, HEIGHT = 270, LEFT = 58, RIGHT = 444, TOP = 20, BOTTOM = 222;
  const figures = (value) => Number(value.toPrecision(3)).toLocaleString("en", { maximumFractionDigits: 4 });
  const SECONDS = [[86400, "d"], [3600, "h"], [60, "min"], [1, "s"]];
  const UNITS = {
    m: (value) => (value >= 999.5 ? `${figures(value / 1000)} km` : `${figures(value)} m`),
    s: (value) => {
      const [size, name] = SECONDS.find(([size]) => value >= size) ?? SECONDS.at(-1);
      return `${figures(value / size)} ${name}`;
    },
    share: (value) => `${figures(value * 100)}%`,
  };

  function add(parent, tag, attributes = {}, text = "") {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.textContent = text;
    return parent.appendChild(node);
  }

  function logTicks(low, high) {
    const all = [];
    for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high); power++) {
      for (const step of high / low > 150 ? [1] : [1, 2, 5]) all.push(step * 10 ** power);
    }
    return all.filter((tick) => tick >= low && tick <= high);
  }

  function makeAxis({ log, max, unit, ticks }, values, from, to) {
    let low = 0, high = max ?? (Math.max(...values) || 1);
    if (log) {
      const positive = values.filter((value) => value > 0);
      [low, high] = [Math.min(...positive) / 1.2, Math.max(...positive) * 1.2];
      ticks ??= logTicks(low, high);
    } else {
      const step = logTicks(high / 5, high)[0];
      ticks = Array.from({ length: Math.ceil(high / step - 1e-9) + 1 }, (_, i) => i * step);
      high = ticks.at(-1);
    }
    // Values past the top are drawn along it, and its label says so.
    const warp = log ? (value) => Math.log(Math.max(value, low)) : (value) => Math.min(value, high);
    const label = (tick) => (tick === high && Math.max(...values) > high ? "≥" : "") + UNITS[unit](tick);
    const at = (value) => from + ((to - from) * (warp(value) - warp(low))) / (warp(high) - warp(low));
    return { at, ticks, label, say: UNITS[unit] };
  }

  function drawAxes(svg, spec, x, y) {
    for (const tick of y.ticks) {
      add(svg, "path", { class: "hb-grid", d: `M${LEFT},${y.at(tick)}H${RIGHT}` });
      add(svg, "text", { x: LEFT - 8, y: y.at(tick) + 4, "text-anchor": "end" }, y.label(tick));
    }
    let last = -Infinity;
    for (const tick of x.ticks) {
      if (x.at(tick) - last < 46) continue;
      last = x.at(tick);
      add(svg, "path", { class: "hb-axis", d: `M${last},${BOTTOM}v5` });
      add(svg, "text", { x: last, y: BOTTOM + 19, "text-anchor": "middle" }, x.label(tick));
    }
    add(svg, "path", { class: "hb-axis", d: `M${LEFT},${BOTTOM}H${RIGHT}` });
    add(svg, "text", { x: (LEFT + RIGHT) / 2, y: HEIGHT - 6, "text-anchor": "middle" }, spec.x.label);
  }

  function drawRule(svg, rule, x, y) {
    if ("y" in rule) {
      add(svg, "path", { class: "hb-rule", d: `M${LEFT},${y.at(rule.y)}H${RIGHT}` });
      add(svg, "text", { class: "hb-rule-label", x: RIGHT, y: y.at(rule.y) - 5, "text-anchor": "end" }, rule.label);
      return;
    }
    const at = x.at(rule.x), anchor = at > RIGHT - 70 ? "end" : at < LEFT + 70 ? "start" : "middle";
    add(svg, "path", { class: "hb-rule", d: `M${at},${TOP - 4}V${BOTTOM}` });
    add(svg, "text", { class: "hb-rule-label", x: at, y: TOP - 9, "text-anchor": anchor }, rule.label);
  }

  function drawSeries(svg, series, index, x, y) {
    const group = add(svg, "g", { class: `hb-series hb-series-${index}` });
    const points = series.x.map((value, i) => [value, series.y[i]]).filter(([, value]) => value !== null);
    add(group, "polyline", { points: points.map(([a, b]) => `${x.at(a)},${y.at(b)}`).join(" ") });
    for (const [a, b] of points) {
      const dot = add(group, "circle", { cx: x.at(a), cy: y.at(b), r: 2.8 });
      add(dot, "title", {}, `${series.label}, at ${x.say(a)}: ${y.say(b)}`);
    }
  }

  function legendItem({ label }, index) {
    const item = element("span"), swatch = add(item, "svg", { class: `hb-series hb-series-${index}`, width: 26, height: 10 });
    add(swatch, "polyline", { points: "0,5 26,5" });
    item.append(label);
    return item;
  }

  // Replaces the holder's content. A spec is made by hawksbill.report.charts.
  function chart(holder, spec) {
    const { series, rules = [] } = spec;
    const all = (name) => [...series, ...rules].flatMap((each) => each[name] ?? []);
    const x = makeAxis(spec.x, all("x"), LEFT, RIGHT), y = makeAxis(spec.y, all("y"), BOTTOM, TOP);
    holder.classList.add("hb-chart");
    holder.replaceChildren(element("h3", {}, spec.title), element("p", { className: "hb-note" }, spec.y.label));
    const svg = add(holder, "svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": spec.title });
    drawAxes(svg, spec, x, y);
    for (const [index, each] of [...series.entries()].reverse()) drawSeries(svg, each, index, x, y);
    for (const rule of rules) drawRule(svg, rule, x, y);
    if (series.length > 1) holder.append(element("div", { className: "hb-legend" }, ...series.map(legendItem)));
  }

  Hawksbill.chart = chart;
})();
