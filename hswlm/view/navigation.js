// Getting about: addresses, the tree and the search box.

const BRANCH = 300; // children shown under one node of the tree

function address(state) {
  const names = ["period", "node", "word", "versus", "versusPeriod"];
  const pairs = names.flatMap((name) =>
    [state[name] ?? []]
      .flat()
      .filter(Boolean)
      .map((value) => [name, value]),
  );
  return `#${new URLSearchParams(pairs)}`;
}

function stateAt(hash) {
  const given = new URLSearchParams(hash.slice(1)),
    one = (name) => given.get(name) ?? "";
  const node = given.has("node") || given.has("period") ? given.getAll("node") : undefined;
  return {
    period: one("period"),
    node,
    word: one("word"),
    versus: given.getAll("versus"),
    versusPeriod: one("versusPeriod"),
  };
}

/** Arrow keys, Home and End move among some items, of which Tab then meets only one. */
function roam(event, items) {
  const at = items.indexOf(document.activeElement);
  const next = items[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: items.length - 1 }[event.key]];
  if (!next || (event.target.matches("input") && !event.key.startsWith("Arrow"))) return;
  event.preventDefault();
  next.focus();
}

function treeOf(corpus, link) {
  const open = new Set([0]),
    tree = h("div", { role: "tree", "aria-label": "Nodes" });
  let period, current;
  const fold = (node, opened) => {
    open[opened ? "add" : "delete"](node);
    draw(node).focus();
  };
  function draw(focus) {
    const branch = (node) => {
      const children = period.children.get(node) ?? [],
        opened = open.has(node);
      const item = link(
        { node: corpus.path(node) },
        theirs(corpus.names[node]),
        `node ${node}`,
        node === current,
      );
      const sign = h(
        "span",
        {
          "aria-hidden": true,
          onclick: (event) =>
            children.length && (event.preventDefault(), event.stopPropagation(), fold(node, !opened)),
        },
        children.length ? (opened ? "▾" : "▸") : "",
      );
      item.prepend(sign);
      Object.assign(item, {
        role: "treeitem",
        tabIndex: node === focus ? 0 : -1,
        ariaLevel: corpus.depthOf(node) + 1,
        ariaExpanded: children.length ? opened : null,
      });
      item.style.paddingInlineStart = `${Math.min(corpus.depthOf(node), 6) * 0.8}em`;
      item.onkeydown = (event) => {
        if (event.key === "ArrowRight" && children.length) fold(node, true);
        if (event.key === "ArrowLeft") fold(opened || !node ? node : corpus.parents[node], false);
      };
      const shown = children.filter((child, i) => i < BRANCH || corpus.lines[current].includes(child));
      const more =
        children.length > shown.length
          ? [
              h(
                "p",
                { class: "note", role: "none" },
                `${whole(children.length - shown.length)} more: use the search box.`,
              ),
            ]
          : [];
      return [item, ...(opened ? [...shown.flatMap(branch), ...more] : [])];
    };
    tree.replaceChildren(...branch(0));
    return tree.querySelector("[tabindex='0']");
  }
  tree.onkeydown = (event) => roam(event, [...tree.querySelectorAll("a")]);
  return [
    tree,
    (...place) => {
      [period, current] = place;
      corpus.lines[current].slice(0, -1).forEach((node) => open.add(node));
      const item = draw(current);
      if (item.offsetTop < tree.scrollTop || item.offsetTop > tree.scrollTop + tree.clientHeight - 30)
        tree.scrollTop = item.offsetTop - 60;
    },
  ];
}

/** Enter takes the first result: a node of that very name, or else the word as typed. */
function searchBox(corpus, ask, link, periodNow) {
  const input = h("input", {
    type: "search",
    placeholder: "Find a node or any word",
    "aria-label": "Find a node or any word",
    autocomplete: "off",
    maxlength: 200,
  });
  const results = h("div", { class: "results" }),
    box = h("div", { role: "search" }, input, results);
  const bare = (text) => spelt(text).normalize("NFD").replace(/\p{M}/gu, ""),
    names = corpus.names.map(bare);
  const result = (move, label, kind) => link(move, [theirs(label), " ", h("small", {}, theirs(kind))]);
  input.oninput = async () => {
    const typed = input.value.trim(),
      wanted = bare(typed),
      now = periodNow();
    if (!wanted) return results.replaceChildren();
    const alike = [...names.keys()].filter(
      (n) => names[n].includes(wanted) && corpus.depthOf(n) <= corpus.depth,
    );
    const nodes = largest(
      largest(alike, (n) => now.under.has(n) && now.words(n)),
      (n) => names[n] === wanted,
    )
      .filter((n) => now.under.has(n) || !alike.some((m) => names[m] === names[n] && now.under.has(m)))
      .slice(0, 6)
      .map((n) => {
        const period = now.under.has(n)
          ? now
          : corpus.periods.map((_, p) => corpus.period(p)).findLast((p) => p.under.has(n));
        const kind = [
          corpus.levels[corpus.depthOf(n) - 1],
          ...corpus.path(n).slice(0, -1),
          period !== now && period.name,
        ];
        return [
          names[n] === wanted,
          result(
            { node: corpus.path(n), period: period.name },
            corpus.names[n],
            kind.filter(Boolean).join(" · "),
          ),
        ];
      });
    const those = (exact) => nodes.filter(([is]) => is === exact).map(([, item]) => item);
    results.replaceChildren(...those(true), result({ word: typed }, typed, "word"), ...those(false));
    const words = wanted.length > 1 ? await ask("complete", spelt(typed)) : [];
    if (input.value.trim() === typed)
      results.append(
        ...words.filter((word) => word !== spelt(typed)).map((word) => result({ word }, word, "word")),
      );
  };
  const clear = () => ((input.value = ""), input.focus(), results.replaceChildren());
  results.onclick = clear;
  results.onmousedown = (event) => event.preventDefault(); // Safari would close it before the click
  box.onkeydown = (event) => {
    if (event.key === "Enter" && event.target === input && !event.isComposing) results.firstChild?.click();
    else if (event.key === "Escape") clear();
    else roam(event, [input, ...results.children]);
  };
  return box;
}
