// Posts only ever become text nodes, so nothing in one is run.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Spans count code points, and JavaScript's strings count UTF-16 units.
export function marked(text, spans) {
  const points = Array.from(text);
  const nodes = [];
  let done = 0;
  for (const [start, end] of spans) {
    nodes.push(points.slice(done, start).join(""));
    nodes.push(element("mark", {}, points.slice(Math.max(start, done), end).join("")));
    done = Math.max(end, done);
  }
  const fragment = new DocumentFragment();
  for (const node of [...nodes, points.slice(done).join("")]) fragment.append(node);
  return fragment;
}
