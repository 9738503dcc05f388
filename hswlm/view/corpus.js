// The corpus as the view knows it: nodes, periods, and a word's counts and rates.

const sum = (items, of = (x) => x) => items.reduce((total, item) => total + of(item), 0);
const largest = (items, of) => items.toSorted((a, b) => of(b) - of(a));
const entry = (map, key, make) => map.get(key) ?? map.set(key, make()).get(key);
const once =
  (work, known = new Map()) =>
  (key) =>
    entry(known, key, () => work(key));
const inflate = (bytes) =>
  new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip")));

class Corpus {
  constructor(about) {
    Object.assign(this, about);
    this.lines = []; // for each node, the nodes from the root down to it
    this.parents.forEach((up, node) => this.lines.push([...(this.lines[up] ?? []), node]));
    this.period = once((number) => this.arrange(number));
  }

  path = (node) => this.lines[node].slice(1).map((n) => this.names[n]);
  depthOf = (node) => this.lines[node].length - 1;

  /** A period, with the rows, the children and the family of each of its nodes. */
  arrange(number) {
    const period = { ...this.periods[number], number, under: new Map([[0, []]]), family: new Map() };
    for (const row of period.rows)
      for (const node of this.lines[this.rows.node[row]]) entry(period.under, node, Array).push(row);
    for (const family of period.families) family.nodes.forEach((n) => period.family.set(n, family));
    period.nodes = [...period.under.keys()]
      .filter((n) => this.depthOf(n) <= this.depth)
      .sort((a, b) => a - b);
    period.children = Map.groupBy(period.nodes, (node) => this.parents[node]);
    period.words = once((node) => sum(period.under.get(node), (row) => this.rows.words[row]));
    return period;
  }

  /** The node that a path names in a period, even if it has changed sides. */
  find(period, path) {
    const alike = period.nodes.filter(
      (n) => this.depthOf(n) === path.length && (!n || this.names[n] === path.at(-1)),
    );
    const agreement = (node) => sum(this.path(node).map((name, d) => (name === path[d]) * 2 ** d));
    return largest(largest(alike, period.words), agreement)[0];
  }

  /** A word's record, as uses by row and verdicts by period and node. */
  word(term, [rows, counts, repeats, places, codes] = [[], [], [], [], []]) {
    let row = 0,
      place = 0;
    const uses = new Map(rows.map((step, i) => [(row += step), [counts[i], counts[i] - repeats[i]]]));
    const verdicts = new Map(places.map((step, i) => [(place += step), this.verdicts[codes[i]]]));
    const verdict = (period, node) => verdicts.get(period.number * this.names.length + node);
    return { term, uses, verdict };
  }

  /** A node's uses of a word, and their plain rate. */
  count(period, node, word) {
    const uses = period.under
      .get(node)
      .map((row) => word.uses.get(row))
      .filter(Boolean);
    const count = sum(uses, (use) => use[0]);
    return { count, texts: sum(uses, (use) => use[1]), rate: (1000 * count) / (period.words(node) || 1) };
  }

  /** The same with its rate as rates.py has it: a mean over speakers, within the controls. */
  rate(period, node, word) {
    const plain = this.count(period, node, word),
      family = period.family.get(node);
    if (!family) return plain;
    const strata = new Map(),
      voices = new Map();
    let theirWords = 0;
    family.rows.forEach((row, i) => {
      const words = this.rows.words[row],
        own = family.child[i] === node;
      const stratum = entry(strata, this.rows.stratum[row], () => [
        [0, 0],
        [0, 0],
      ]);
      for (const sums of own ? [stratum[0], entry(voices, family.person[i], () => [0, 0])] : [stratum[1]]) {
        sums[0] += (word.uses.get(row)?.[0] ?? 0) / family.span[i];
        sums[1] += words / family.span[i];
      }
      if (!own) return (theirWords += words);
      const voice = voices.get(family.person[i]);
      voice.count = (voice.count ?? 0) + (word.uses.get(row)?.[0] ?? 0);
      voice.words = (voice.words ?? 0) + words;
    });
    const total = (pairs) => [0, 1].map((k) => sum(pairs, (pair) => pair[k]));
    const every = [...strata.values()],
      people = [...voices.values()];
    const shared = every.filter(([own, other]) => own[1] && other[1]);
    const used = shared.length ? shared : [[0, 1].map((side) => total(every.map((s) => s[side])))];
    const [said, weight] = total(used.map(([own]) => own)),
      [x, w] = total(people),
      n = people.length;
    const rate = (1000 * said) / weight;
    const others = (1000 * sum(used, ([own, other]) => (own[1] * other[0]) / other[1])) / weight;
    const sandwich = (sum(people, (p) => (p[0] / x - p[1] / w) ** 2) * n) / Math.max(n - 1, 1);
    const burst = n === 1 && plain.texts > 1 ? (2 * plain.count) / plain.texts - 1 : 1;
    const margin = Math.exp(1.96 * Math.sqrt(Math.max(sandwich, burst / plain.count)));
    const share = (of) => people.reduce((most, p) => Math.max(most, p[of]), 0) / sum(people, (p) => p[of]);
    return {
      ...plain,
      rate,
      others,
      low: rate / margin,
      high: Math.min(rate * margin, 1000),
      ratio: rate / (others || 500 / theirWords),
      top: share("count"),
      lopsided: share("count") > (1 + share("words")) / 2,
      compared: shared.length > 0,
      unit: family.unit,
      units: family.unit ? people.filter((p) => p[0]).length : plain.texts,
    };
  }
}
