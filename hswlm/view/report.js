// The report answers from its own compressed store, and keeps the view's state in its address.

const store = JSON.parse(document.getElementById("store").textContent);
function bytes(packed) {
  const text = atob(packed),
    array = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) array[i] = text.charCodeAt(i);
  return array;
}
const unpack = once((part) => inflate(bytes(store[part] ?? store.shards[part])).json());
const shard = once(async (number) => {
  const [terms, ...fields] = await unpack(number);
  return new Map(terms.map((term, i) => [term, fields.map((field) => field[i])]));
});
const shardOf = (term) =>
  Math.max(
    0,
    store.firsts.findLastIndex((first) => first <= term),
  );

const answers = {
  plotly: () => bytes(store.plotly),
  about: () => unpack("about"),
  covered: async (_, period) => (await unpack("lists")).coverage[period],
  async listed(setting, period, node) {
    const place = period * (await unpack("about")).names.length + node;
    const list = (await unpack("lists")).terms[place] ?? { listed: [], established: 0 };
    return {
      ...list,
      records: await answers.words(
        setting,
        list.listed.map(([term]) => term),
      ),
    };
  },
  words: (_, terms) => Promise.all(terms.map(async (term) => (await shard(shardOf(term))).get(term))),
  async complete(start) {
    const shards = [...store.firsts.keys()].slice(shardOf(start), shardOf(`${start}\uffff`) + 1);
    const alike = (await Promise.all(shards.map(shard)))
      .flatMap((own) => [...own])
      .filter(([t]) => t.startsWith(start));
    return largest(alike, ([, record]) => sum(record[1]))
      .slice(0, 8)
      .map(([term]) => term);
  },
  async sentences(_, rows) {
    const among = new Set(rows);
    return (await unpack("sentences")).filter(([row]) => among.has(row));
  },
};

const show = await view(document.querySelector(".hswlm"), {
  ask: (question, ...details) => answers[question](...details),
  moved: (state, _, byReader) =>
    byReader && location.hash !== address(state) && history.pushState(null, "", address(state)),
});
addEventListener("hashchange", () => show(stateAt(location.hash)));
show(stateAt(location.hash));
