// The view's frame. Its host answers `ask`, and hears of each move through `moved`.

async function view(root, { ask, moved }) {
  const plotly = loadPlotly(ask); // the tables do not wait for it
  const corpus = new Corpus(await ask("about")),
    periodNames = corpus.periods.map((period) => period.name);
  const periodNamed = (name) => corpus.period(Math.max(0, periodNames.indexOf(name)));
  let state,
    turn = 0;

  const go = (move) => show({ ...state, ...move }, move);
  const link = (move, label, key, current) =>
    h(
      "a",
      {
        href: address({ ...state, ...move }),
        "data-key": key ?? JSON.stringify(move),
        "aria-current": current || null,
        onclick: (event) =>
          ((event.ctrlKey || event.metaKey) && corpus.omitted) || (event.preventDefault(), go(move)),
      },
      label,
    );
  const option = (label, value = label) => h("option", { value }, label);
  const periodMenu = (label, onchange) =>
    h(
      "select",
      { "aria-label": label, onchange },
      periodNames.map((name) => option(name)),
    );

  const period = periodMenu("Period", () => go({ period: period.value }));
  const versus = h("select", { "aria-label": "Compare with", onchange: () => go(JSON.parse(versus.value)) });
  const versusPeriod = periodMenu("Period to compare with", () => go({ versusPeriod: versusPeriod.value }));
  const setting = h("input", {
    type: "range",
    max: corpus.values.length - 1,
    oninput: () => go({ setting: corpus.values[setting.value] }),
  });
  const [tree, drawTree] = treeOf(corpus, link),
    tables = [0, 1, 2].map(() => dotTable(plotly));
  const [trail, value, notice] = [
    h("nav", { "aria-label": "Node" }),
    h("output"),
    h("p", { class: "notice", role: "status" }),
  ];
  const [lists, word, covered] = [
    h("div", { class: "lists" }),
    h("section", { class: "word", "aria-label": "Word" }),
    h("section", { class: "about" }),
  ];
  const folded = h("details", { class: "tree" }, h("summary", {}, "Tree"), tree);
  lists.onkeydown = (event) => roam(event, [...lists.querySelectorAll("a")]);
  root.replaceChildren(
    h("h1", {}, theirs(corpus.title)),
    h("p", { class: "note" }, corpus.summary),
    h(
      "header",
      {},
      period,
      searchBox(corpus, ask, link, () => periodNamed(state.period)),
      trail,
      corpus.values.length > 1 &&
        h("label", {}, corpus.paper ? "α " : "False discovery rate ", setting, value),
    ),
    h(
      "div",
      { class: "body" },
      folded,
      h(
        "div",
        { class: "main" },
        notice,
        h("div", { class: "versus" }, versus, versusPeriod),
        h("div", { class: "panels" }, lists, word),
      ),
    ),
    covered,
  );
  let wide;
  new ResizeObserver(() => wide !== (wide = root.clientWidth >= 940) && (folded.open = wide)).observe(root);

  /** A node of a period, or else the nearest above it that the period has. */
  function place(name, path) {
    const period = periodNamed(name);
    let node,
      depth = path.length;
    while ((node = corpus.find(period, path.slice(0, depth--))) === undefined);
    const lost =
      corpus.depthOf(node) < path.length
        ? `${path.at(-1)} has no text in ${period.name}, so this is ${corpus.names[node]}. `
        : "";
    return { period, node, lost };
  }

  async function withTerms(place) {
    const { listed, established, records } = await ask(
      "listed",
      state.setting,
      place.period.number,
      place.node,
    );
    return {
      ...place,
      listed,
      established,
      words: records.map((record, i) => corpus.word(listed[i][0], record)),
    };
  }

  async function lookUp({ period, node }) {
    const forms = [...new Set(spellings(state.word))],
      quote = (term) => ask("sentences", term, period.under.get(node));
    const [records] = await Promise.all([ask("words", state.setting, forms), quote(forms.at(-1))]);
    const at = records.findIndex(Boolean),
      term = forms.at(at) || forms[0];
    return [corpus.word(term, records[at]), matching(corpus, term, await quote(term))];
  }

  function drawControls([own, other]) {
    const there = other?.period ?? own.period,
      path = corpus.path(own.node);
    const choice = (label, versus, name) => option(label, JSON.stringify({ versus, versusPeriod: name }));
    const itself = periodNames.filter(
      (name, p) => p !== own.period.number && corpus.find(corpus.period(p), path) !== undefined,
    );
    const levels = Map.groupBy(there.nodes.slice(1, 3000), corpus.depthOf);
    versus.replaceChildren(
      choice(other ? "Do not compare" : "Compare with…", [], ""),
      ...(itself.length
        ? [
            h(
              "optgroup",
              { label: "Itself" },
              itself.map((name) => choice(`${corpus.names[own.node]} in ${name}`, path, name)),
            ),
          ]
        : []),
      ...[...levels].map(([depth, nodes]) =>
        h(
          "optgroup",
          { label: corpus.levels[depth - 1] },
          nodes.map((n) =>
            choice(corpus.path(n).slice(-2).reverse().join(" · "), corpus.path(n), there.name),
          ),
        ),
      ),
    );
    if (other) versus.value = JSON.stringify({ versus: corpus.path(other.node), versusPeriod: there.name });
    Object.assign(versusPeriod, { value: there.name, hidden: !other || periodNames.length < 2 });
    period.value = own.period.name;
    Object.assign(setting, {
      value: corpus.values.indexOf(state.setting),
      ariaValueText: (value.value = state.setting),
    });
    trail.replaceChildren(
      ...parted(
        corpus.lines[own.node].map((n) =>
          link({ node: corpus.path(n) }, theirs(corpus.names[n]), `trail ${n}`, n === own.node),
        ),
        " › ",
      ),
    );
    drawTree(own.period, own.node);
  }

  async function show(wanted, move) {
    state = { word: "", versus: [], versusPeriod: "", setting: corpus.setting, ...wanted };
    state = {
      ...state,
      period: periodNamed(state.period).name,
      node: state.node ?? corpus.path(corpus.start),
    };
    const own = ++turn;
    root.ariaBusy = true;
    try {
      const places = [
        place(state.period, state.node),
        ...(state.versusPeriod ? [place(state.versusPeriod, state.versus)] : []),
      ];
      const node = corpus.path(places[0].node);
      if (!places[0].lost) state.node = node; // one that is lost comes back with its period
      moved(state, node, Boolean(move));
      const [looked, coverage, ...sides] = await Promise.all([
        state.word && lookUp(places[0]),
        ask("covered", state.setting, places[0].period.number),
        ...places.map(withTerms),
      ]);
      if (own !== turn) return;
      const focused = document.activeElement,
        inWord = word.contains(focused);
      const same = root.contains(focused) && `[data-key="${CSS.escape(focused.dataset.key)}"]`;
      drawControls(sides);
      notice.textContent = sides.map((side) => side.lost).join("");
      lists.replaceChildren(...listsPanel(corpus, sides, looked?.[0]?.term, link, tables));
      word.replaceChildren(
        h(
          "div",
          {},
          looked
            ? wordPanel(corpus, sides[0], ...looked, link, tables[2])
            : h(
                "p",
                { class: "note" },
                "Choose a term, or type any word in the search box, to see who uses it and how.",
              ),
        ),
      );
      covered.replaceChildren(aboutPanel(corpus, coverage));
      root.classList.toggle("comparing", sides.length > 1);
      if (move?.node && !wide && focused.role !== "treeitem") folded.open = false;
      if (same && !focused.isConnected)
        (root.querySelector(same) ?? (inWord && word.querySelector("h2")) ?? trail.lastChild)?.focus?.({
          preventScroll: true,
        });
      if (move?.word)
        word
          .querySelector("h2")
          .scrollIntoView({ block: word.offsetLeft > lists.offsetLeft ? "nearest" : "start" });
    } catch (error) {
      notice.textContent = `This view could not be shown: ${error}`;
    }
    root.ariaBusy = false;
  }
  return show;
}

function aboutPanel(corpus, { facts, methods }) {
  const text = h(
    "div",
    { class: "methods" },
    methods.map((paragraph) => h("p", {}, paragraph)),
  );
  const copy = h(
    "button",
    {
      type: "button",
      onclick: async () => {
        getSelection().selectAllChildren(text);
        const copied = await navigator.clipboard?.writeText(methods.join("\n\n")).then(
          () => true,
          () => false,
        );
        copy.textContent = copied ? "Copied" : "Selected: now copy it";
      },
    },
    "Copy",
  );
  const all = [...facts, ...(corpus.omitted ? [["This file", corpus.omitted]] : [])];
  return h(
    "div",
    {},
    h(
      "div",
      {},
      h("h2", {}, "What this covers"),
      h(
        "dl",
        {},
        all.map(([name, fact]) => [h("dt", {}, name), h("dd", {}, fact)]),
      ),
    ),
    h("div", {}, h("h2", {}, "Methods ", copy), text),
  );
}
