// Elements, and tables with a dot plot in them. Users' text only ever becomes a text node.

function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes))
    if (name.startsWith("on")) element[name] = value;
    else if (value != null) element.setAttribute(name, value);
  element.append(...children.flat(5).filter((child) => child || child === 0));
  return element;
}

const theirs = (text) => h("bdi", {}, text);
const whole = new Intl.NumberFormat("en").format;
const rounded = (x) => (x == null ? "" : x && x < 99 ? x.toPrecision(2) : whole(Math.round(x)));
const plural = (n, noun) =>
  `${whole(n)} ${noun}${n === 1 ? "" : /s$/.test(noun) ? "es" : "s"}`.replace(/([^aeiou])ys$/, "$1ies");
const parted = (items, by = ", ") => items.flatMap((item, i) => (i ? [by, item] : [item]));

async function loadPlotly(ask) {
  const load = async () => {
    const code = [
      "const module = { exports: {} };",
      await inflate(await ask("plotly")).arrayBuffer(),
      "\nexport default module.exports;",
    ];
    return (await import(URL.createObjectURL(new Blob(code, { type: "text/javascript" })))).default;
  };
  return (globalThis.hswlmPlotly ??= await load()); // once for all the explorers of a JupyterLab
}

/** A table to be filled again and again. A row has a heading, or a label, rates and more cells. */
function dotTable(plotly) {
  const plot = h("div", { class: "plot", "aria-hidden": true }),
    table = h("table");
  const box = h("div", { class: "dots" }, table, plot);
  let draw, drawn;
  const redraw = () =>
    plotly.then(
      (Plotly) =>
        box.offsetWidth && drawn !== (drawn = `${box.offsetWidth} ${box.offsetHeight}`) && draw(Plotly),
    );
  new ResizeObserver(redraw).observe(box);

  return function fill(heads, rows, scale) {
    const axis = h("th", { class: "axis", scope: "col" }, "Uses in 1,000 words");
    const lines = rows.map((row) =>
      row.heading
        ? h("tr", {}, h("th", { class: "heading", colspan: heads.length + 1 }, row.heading))
        : h(
            "tr",
            { class: row.chosen ? "chosen" : null },
            h("th", { scope: "row" }, row.label),
            h("td", { title: row.high ? `95% interval: ${rounded(row.low)} to ${rounded(row.high)}` : null }),
            row.cells.map((cell) => h("td", {}, cell)),
          ),
    );
    const [first, ...rest] = heads.map((head) => h("th", { scope: "col" }, head));
    table.replaceChildren(h("thead", {}, h("tr", {}, first, axis, rest)), h("tbody", {}, lines));
    box.hidden = !rows.length;
    draw = (Plotly) => {
      const frame = box.getBoundingClientRect(),
        cell = axis.getBoundingClientRect(),
        top = cell.bottom - 18;
      const at = rows.map((row, i) => {
        const line = lines[i].getBoundingClientRect();
        return { ...row, y: line.top + line.height / 2 - cell.bottom };
      });
      Object.assign(plot.style, { left: `${cell.left - frame.left}px`, top: `${top - frame.top}px` });
      Plotly.react(
        plot,
        traces(
          at.filter((row) => !row.heading),
          scale,
        ),
        layout(cell.width, frame.bottom - top, scale),
        { staticPlot: true },
      );
    };
    drawn = null;
    redraw();
    return box;
  };
}

/** An axis for some rows: logarithmic for different words, and from zero for one. */
function scaleOf(rows, log) {
  const rates = rows.map((row) => row.rate).filter(Boolean),
    all = rows.flatMap((r) => [r.rate, r.low, r.high, r.others]).filter(Boolean);
  const most = Math.max(...rates, 1e-4),
    top = Math.min(Math.max(most, ...all), (log ? 4 : 2) * most);
  if (!log) return { log, range: [-0.04 * top, 1.04 * top] };
  const least = Math.max(Math.min(most, ...all), Math.min(most, ...rates) / 10); // one far rate must not squeeze the rest
  const range = [least / 1.4, 1.3 * top].map(Math.log10),
    lack = Math.max(1.1 - range[1] + range[0], 0);
  return { log, range: [range[0] - lack / 2, range[1] + lack / 2] };
}

function traces(rows, { log, range }) {
  const dots = (own, x, marker, more) => ({
    x: own.map(x),
    y: own.map((row) => row.y),
    mode: "markers",
    marker,
    ...more,
  });
  const kinds = [true, false].map((solid) => {
    const own = rows.filter((row) => Boolean(row.solid) === solid && (row.rate > 0 || !log)),
      color = solid ? "#1a85c4" : "#c77c0e";
    const reach = (end, sign) => own.map((row) => sign * (row[end] - row.rate) || 0);
    const error_x = {
      array: reach("high", 1),
      arrayminus: reach("low", -1),
      width: 0,
      thickness: 1.5,
      color,
    };
    return dots(
      own,
      (row) => row.rate,
      { size: 9, color, symbol: solid ? "circle" : "circle-open", line: { width: solid ? 0 : 1.5, color } },
      { error_x, cliponaxis: false },
    );
  });
  const [low, high] = range.map((end) => (log ? 10 ** end : end)),
    compared = rows.filter((row) => row.others != null);
  const symbol = compared.map((row) =>
    row.others < low ? "triangle-left" : row.others > high ? "triangle-right" : "line-ns-open",
  );
  const tick = {
    size: symbol.map((name) => (name.startsWith("line") ? 9 : 7)),
    symbol,
    color: "#888",
    opacity: 1,
    line: { width: 2, color: "#888" },
  };
  return [
    dots(compared, (row) => Math.min(Math.max(row.others, low), high), tick, { cliponaxis: false }),
    ...kinds,
  ];
}

function layout(width, height, { log, range }) {
  const grid = "rgba(128, 128, 128, 0.22)",
    decades = ((range[1] - range[0]) * 44) / width; // between ticks
  const halves = [...Array(10).keys()].flatMap((power) => [1, 3].map((digit) => digit * 10 ** (power - 6)));
  return {
    width,
    height,
    showlegend: false,
    margin: { l: 14, r: 8, t: 18, b: 0 },
    font: { size: 11, family: "inherit" },
    paper_bgcolor: "rgba(0, 0, 0, 0)",
    plot_bgcolor: "rgba(0, 0, 0, 0)",
    xaxis: {
      side: "top",
      type: log ? "log" : "linear",
      range,
      gridcolor: grid,
      zerolinecolor: grid,
      tickangle: 0,
      tickformat: "~r",
      ...(log
        ? decades < 0.55
          ? { tickvals: halves }
          : { dtick: Math.ceil(decades) }
        : { nticks: Math.max(2, Math.floor(width / 50)) }),
    },
    yaxis: { range: [height - 18, 0], visible: false },
  };
}
