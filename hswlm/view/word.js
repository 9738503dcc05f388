// One word at one node: why it is or is not the node's, its rates, its speakers and its sentences.

const MOST = 12; // rows under one heading
const REACH = 110; // characters on either side of the word

const spelt = (typed) =>
  typed
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[‘’ʼ´`]/g, "'")
    .trim();
const spellings = (typed) => [
  typed,
  spelt(typed),
  spelt(typed).replace(/^\p{P}+|\p{P}+$/gu, ""),
  spelt(typed)
    .replace(/(?:(?!(?<=\d)[.,]\d|(?<=\p{L})'\p{L})[^\p{L}\p{N}\p{M}])+/gu, " ")
    .trim(),
];

function why(corpus, { period, node, listed }, word) {
  const name = theirs(corpus.names[node]),
    r = corpus.rate(period, node, word),
    verdict = word.verdict(period, node);
  if (!r.count)
    return [
      name,
      " never uses it",
      r.others
        ? `; the others use it ${rounded(r.others)} times in 1,000 words.`
        : period.pooled
          ? "."
          : " in this period.",
    ];
  const others =
    r.others == null ? "" : r.others ? `, and the others ${rounded(r.others)}` : ", and the others never";
  const users = plural(r.units ?? 0, r.unit ?? "text");
  const twin = listed
    .map(([term]) => term)
    .find((term) => ` ${term} `.includes(` ${word.term} `) || ` ${word.term} `.includes(` ${term} `));
  const reasons = [
    [word.verdict(period, 0) === "dropped", "It was dropped, as a stop word or for being rare."],
    [verdict === "established" && corpus.paper, "The paper's method keeps it in this model."],
    [corpus.paper, "The paper's method explains it away here: the levels above or below account for it."],
    [verdict === "established" && !node, "Most speakers use it, so it is the root's."],
    [
      verdict === "established",
      `It is established: it is used ${r.unit ? "by" : "in"} ${users}, and the gap is unlikely to be chance.`,
    ],
    [verdict === "elsewhere", "It is not listed here, since it belongs to another level."],
    [
      verdict === "overlap",
      [
        "The list leaves it out, so as not to repeat ",
        twin ? ["“", theirs(twin), "”."] : "a word or phrase that overlaps it.",
      ],
    ],
    [!node, "The root keeps only the words that most speakers use, and that no group takes."],
    [!r.compared, "It cannot be established, since there is no sibling to compare with."],
    [r.ratio < corpus.fold, `It is not established: that takes ${corpus.fold} times the others' rate.`],
    [
      r.units < corpus.fewest,
      `It is not established: it is used ${r.unit ? "by" : "in"} only ${users}, and ${corpus.fewest} are needed.`,
    ],
    [
      r.lopsided,
      `It is not established: one ${r.unit ?? "text"} supplies ${Math.round(100 * r.top)}% of the uses.`,
    ],
    [
      verdict === "partial",
      "It is not established: it does not hold in every period, or in every group below.",
    ],
    [true, "It is not established: the gap could be chance."],
  ];
  return [
    name,
    ` uses it ${rounded(r.rate)} times in 1,000 words${others}. `,
    reasons.find(([holds]) => holds)[1],
  ];
}

function uncounted(corpus, term, link) {
  const words = term.split(" ");
  if (words.some((word) => corpus.masked.includes(word)))
    return "It is taken for a name, and so is not counted.";
  if (words.length > 1)
    return [
      corpus.phrases
        ? "It is not among the phrases that were counted: those recur, have words that keep each other company, and neither start nor end with a very common word."
        : "Only single words were counted.",
      " Look up its words: ",
      parted(words.map((word) => link({ word }, theirs(word)))),
    ];
  return corpus.fewestUses > 1
    ? `It is used under ${corpus.fewestUses} times, if at all, and so is not in this file.`
    : "No text uses it.";
}

function wordPanel(corpus, side, word, found, link, table) {
  const { period, node } = side;
  const to = (n, label = corpus.names[n]) =>
    corpus.depthOf(n) > corpus.depth ? theirs(label) : link({ node: corpus.path(n) }, theirs(label));
  const named = (n) =>
    n && corpus.depthOf(n) > 1 ? `${corpus.names[n]} (${corpus.names[corpus.parents[n]]})` : corpus.names[n];
  const title = h(
    "h2",
    { tabindex: -1 },
    "“",
    theirs(word.term),
    "” ",
    h("small", {}, theirs(`${corpus.names[node]} · ${period.name}`)),
    link({ word: "" }, "Close", "close"),
  );
  if (!word.uses.size)
    return [
      title,
      h("p", { class: "why" }, uncounted(corpus, word.term, link)),
      found.length > 0 && sentences(corpus, word.term, found, 0),
    ];

  const row = (own, n, label) => {
    const { others, ...rate } = corpus.rate(own, n, word);
    return {
      ...rate,
      label,
      solid: word.verdict(own, n) === "established",
      chosen: own === period && n === node,
      cells: [rounded(rate.rate), whole(rate.count)],
    };
  };
  const among = (heading, nodes) => {
    const best = largest(
      nodes.map((n) => [n, corpus.count(period, n, word).rate]),
      ([n, rate]) => (n === node ? 1e9 : rate),
    ).slice(0, MOST);
    const rows = largest(
      best.map(([n]) =>
        row(
          period,
          n,
          to(
            n,
            corpus.parents[n] === corpus.parents[nodes[0]] &&
              nodes.every((m) => corpus.parents[m] === corpus.parents[n])
              ? corpus.names[n]
              : named(n),
          ),
        ),
      ),
      (r) => r.rate,
    );
    return nodes.length > 1
      ? [
          { heading: heading + (nodes.length > MOST ? ` (the highest of ${whole(nodes.length)})` : "") },
          ...rows,
        ]
      : [];
  };
  const periods = corpus.periods.flatMap(({ pooled, name }, number) => {
    const own = corpus.period(number),
      n = pooled ? undefined : corpus.find(own, corpus.path(node));
    const moved =
      n !== undefined && n !== node
        ? ` (${corpus.path(n).find((label, d) => label !== corpus.path(node)[d])})`
        : "";
    return n === undefined
      ? []
      : [
          {
            ...row(own, n, link({ period: name }, theirs(name + moved))),
            others: corpus.rate(own, n, word).others,
          },
        ];
  });
  const depth = corpus.depthOf(node),
    below = Math.min(Math.max(corpus.speaker ?? 0, depth + 1), corpus.levels.length);
  const rows = [
    ...among("Among its siblings", [...new Set(period.family.get(node)?.child)]),
    ...(below > depth + 1 ? among(`By ${corpus.levels[depth]}`, period.children.get(node) ?? []) : []),
    ...(periods.length > 1 ? [{ heading: "By period" }, ...periods] : []),
  ];
  const kin = (n) => corpus.lines[n].includes(node) || corpus.lines[node].includes(n);
  const holders = largest(
    period.nodes.filter((n) => n !== node && word.verdict(period, n) === "established"),
    (n) => kin(n) * 1e9 + corpus.count(period, n, word).count,
  );
  const users = new Set(
    period.under
      .get(node)
      .filter((r) => word.uses.has(r))
      .map((r) => corpus.lines[corpus.rows.node[r]][below]),
  );
  const speakers = largest(
    [...users].filter((n) => n > node).map((n) => ({ n, ...corpus.count(period, n, word) })),
    (s) => s.count,
  );
  const { count, texts } = corpus.count(period, node, word);
  return [
    title,
    h("p", { class: "why" }, why(corpus, side, word)),
    holders.length > 0 &&
      h(
        "p",
        { class: "note" },
        word.verdict(period, node) === "established" ? "It is also a term of " : "It is a term of ",
        parted(holders.slice(0, 6).map((n) => to(n, named(n)))),
        holders.length > 6 ? ` and ${whole(holders.length - 6)} more.` : ".",
      ),
    table(
      ["Where", "Rate", "Uses"],
      rows,
      scaleOf(
        rows.filter((r) => !r.heading),
        false,
      ),
    ),
    rows.length > 0 &&
      h(
        "p",
        { class: "key" },
        h("span", {}, h("b", { class: "solid" }, "●"), " it is a term there"),
        h("span", {}, h("b", { class: "open" }, "○"), " it is not"),
        h("span", {}, "— 95% interval"),
        periods.length > 1 && h("span", {}, h("b", {}, "|"), " the others' rate"),
      ),
    count > 0 && [
      h("h3", {}, "Who says it"),
      h(
        "p",
        { class: "speakers" },
        `${plural(count, "use")} in ${plural(texts, "text")}`,
        speakers.length ? ": " : "",
        parted(
          speakers
            .slice(0, MOST)
            .map((s) => [to(s.n, below > depth + 1 ? named(s.n) : undefined), `\u00a0${whole(s.count)}`]),
        ),
        speakers.length > MOST ? ` and ${whole(speakers.length - MOST)} more.` : ".",
      ),
      sentences(corpus, word.term, found, count),
    ],
  ];
}

/** The sentences that hold a term, with each speaker's first before anyone's second. */
function matching(corpus, term, candidates) {
  const letter = "[\\p{L}\\p{N}\\p{M}]",
    other = "[^\\p{L}\\p{N}\\p{M}.,;:!?]+";
  const core = term
    .replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")
    .replaceAll("'", "['‘’ʼ´`]")
    .replaceAll("i", "[iİ]")
    .replaceAll(" ", corpus.spaced ? other : "\\s*");
  const quick = new RegExp(core, "iu"),
    turns = new Map();
  const exact = corpus.spaced
    ? new RegExp(`(?<!${letter})${core}(?!${letter}|['’](?:s|t|ll|re|ve|d|m)(?!${letter}))`, "iu")
    : quick;
  const found = candidates.flatMap(([row, date, text]) => {
    const match = quick.test(text) && exact.exec(text);
    return match
      ? [{ row, date, text, match, turn: entry(turns, corpus.rows.node[row], Array).push(row) }]
      : [];
  });
  return largest(found, (s) => -s.turn).slice(0, 30);
}

function sentences(corpus, term, found, count) {
  const items = found.map(({ row, date, text, match }) => {
    const start = match.index,
      end = start + match[0].length;
    const before =
      start > REACH
        ? `…${text.slice(start - REACH, start).replace(/^\S{0,30}(?= )/, "")}`
        : text.slice(0, start);
    const after =
      text.length > end + REACH
        ? `${text.slice(end, end + REACH).replace(/(?<= )\S{0,30}$/, "")}…`
        : text.slice(end);
    const credit = corpus.path(corpus.rows.node[row]).slice(-2).reverse();
    return h(
      "li",
      {},
      h("q", { dir: "auto" }, before, h("mark", {}, match[0]), after),
      " ",
      h("cite", {}, parted([...credit, date].filter(Boolean).map(theirs))),
    );
  });
  return [
    h("h3", {}, "In context"),
    h("ul", { class: "sentences" }, items.slice(0, 5)),
    items.length > 5 &&
      h(
        "details",
        {},
        h("summary", {}, `${items.length - 5} more`),
        h("ul", { class: "sentences" }, items.slice(5)),
      ),
    count > 0 &&
      !items.length &&
      h(
        "p",
        { class: "note" },
        corpus.omitted
          ? "This file holds none of its sentences here. The explorer in JupyterLab finds them."
          : "No sentence was found that spells it so.",
      ),
  ];
}
