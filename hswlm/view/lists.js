// A node's terms, alone or beside another's.

const key = (paper) =>
  h(
    "p",
    { class: "key" },
    h("span", {}, h("b", { class: "solid" }, "●"), paper ? " in the model" : " established"),
    !paper && h("span", {}, h("b", { class: "open" }, "○"), " tentative"),
    h("span", {}, "— 95% interval"),
    h("span", {}, h("b", {}, "|"), " the others' rate"),
    h("span", {}, "◀ off the scale"),
  );

/** Each side is a period and a node, with its listed words and the number that are established. */
function listsPanel(corpus, sides, chosen, link, tables) {
  const rows = sides.map(({ period, node, listed, words }, n) => {
    const other = sides[1 - n];
    return listed.map(([term, reason], i) => {
      const rate = corpus.rate(period, node, words[i]);
      const label = link({ word: term }, theirs(term), `term ${n} ${term}`, term === chosen);
      const cells = [
        rounded(rate.rate),
        rounded(other ? corpus.rate(other.period, other.node, words[i]).rate : rate.others),
      ];
      if (other) cells.push(mark(corpus, sides[n], other, words[i], reason));
      return { ...rate, reason, label, cells, solid: !reason, chosen: term === chosen };
    });
  });
  const scale = scaleOf(rows.flat(), true);
  return sides.map(({ period, node, established, listed }, n) => {
    const groups = Map.groupBy(rows[n], (row) => row.reason);
    const shown = [...groups].flatMap(([reason, own]) => [
      ...(reason ? [{ heading: `Tentative: ${reason}` }] : []),
      ...own,
    ]);
    const kind = corpus.paper ? "word" : "established term",
      level = corpus.levels[corpus.depthOf(node) - 1];
    const notes = [
      `${plural(period.words(node), "word")} of text; ${established ? plural(established, kind) : `no ${kind}s`}`,
      corpus.paper ? " in its model" : "",
      established > listed.length ? `, of which these are the first ${listed.length}. ` : ". ",
      node ? "" : "These are the words that everyone uses. ",
      listed.some(([, reason]) => reason)
        ? "Tentative terms are leads, not findings: a random group gets them too."
        : "",
    ];
    return h(
      "section",
      { class: "list" },
      h(
        "h2",
        {},
        theirs(corpus.names[node]),
        " ",
        h(
          "small",
          {},
          theirs([level, ...corpus.path(node).slice(0, -1), period.name].filter(Boolean).join(" · ")),
        ),
      ),
      h("p", { class: "note" }, notes),
      tables[n](["Term", "Rate", ...(sides[1] ? ["There", "Lists"] : ["Others"])], shown, scale),
      listed.length > 0 && key(corpus.paper),
      sides[1] &&
        h(
          "p",
          { class: "note" },
          h(
            "span",
            { class: "there" },
            "“There” is its rate in ",
            theirs(`${corpus.names[sides[1 - n].node]}, ${sides[1 - n].period.name}. `),
          ),
          "Both lists hold a shared term. One that is own, new or gone has made only this list, though it may be used as much there.",
        ),
    );
  });
}

/** Whether the other side has a term too. Over time, an established one that it lacks is new or gone. */
function mark(corpus, own, other, word, tentative) {
  const listed = other.listed.some(([term]) => term === word.term);
  const overTime =
    corpus.names[own.node] === corpus.names[other.node] &&
    own.period !== other.period &&
    !own.period.pooled &&
    !other.period.pooled;
  const name =
    listed || word.verdict(other.period, other.node) === "established"
      ? "shared"
      : !overTime
        ? "own"
        : own.period.number > other.period.number
          ? "new"
          : "gone";
  return h("span", { class: `mark ${name}` }, (name === "shared" || !tentative) && name);
}
