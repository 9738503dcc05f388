// In JupyterLab the kernel answers, and the widget's traits hold the view's state.

const TRAITS = ["period", "node", "word", "setting"];

function render({ model, el }) {
  const waiting = new Map();
  const hear = ({ id, answer, error }, [buffer] = []) =>
    waiting.get(id)?.[error ? 1 : 0](error ?? buffer ?? answer);
  const known = new Map(); // the latest answers, since most moves ask much the same again
  const ask = (question, ...details) =>
    entry(known, JSON.stringify([question, details]), () => {
      const id = Math.random();
      if (known.size > 200) known.delete(known.keys().next().value);
      model.send({ id, question, details });
      return new Promise((...ends) => waiting.set(id, ends)).finally(() => waiting.delete(id));
    });
  let shown = {};
  const moved = (state, node) => {
    shown = { ...state, node };
    TRAITS.forEach((name) => model.set(name, shown[name]));
    model.save_changes();
  };
  model.on("msg:custom", hear);
  const root = h(
    "div",
    { class: "hswlm tex2jax_ignore mathjax_ignore", tabindex: -1 },
    h("p", {}, "Waiting for the kernel. If it has been restarted, run this cell again."),
  );
  // JupyterLab's shortcuts match whatever has the focus, so marking an ancestor does not stop them.
  root.addEventListener("focusin", ({ target }) => target.setAttribute("data-lm-suppress-shortcuts", ""));
  el.append(root);
  view(root, { ask, moved }).then((show) => {
    const follow = () =>
      TRAITS.some((name) => String(model.get(name)) !== String(shown[name])) &&
      show({ ...shown, ...Object.fromEntries(TRAITS.map((name) => [name, model.get(name)])) });
    TRAITS.forEach((name) => model.on(`change:${name}`, () => setTimeout(follow))); // once all are set
    follow();
  });
}

export default { render };
