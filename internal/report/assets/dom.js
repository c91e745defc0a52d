// Every node is made here. Strings become text and never markup.

/** Makes an HTML element. The attribute `style` takes an object; false and null leave an attribute or a child out. */
export function element(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

/** Makes an SVG element, as `element` does. */
export function shape(tag, attributes = {}, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function furnish(node, { style = {}, ...attributes }, children) {
  for (const [name, value] of Object.entries(attributes).filter(([, value]) => isGiven(value))) {
    node.setAttribute(name, value);
  }
  // The content security policy forbids the style attribute, but not this.
  for (const [property, value] of Object.entries(style)) {
    node.style.setProperty(property, value);
  }
  node.append(...children.flat().filter(isGiven));
  return node;
}

function isGiven(value) {
  return value !== false && value !== null && value !== undefined;
}

/** Holds a user's name, in its own direction. It wraps, as any part may be what tells it from another. */
export function nameTag(text) {
  return element("bdi", { class: "name" }, String(text).split(/(?<=_)/).flatMap((word, i) => [i > 0 && element("wbr"), word]));
}

const shownData = new WeakMap();

/** Replaces a node's children by `draw(data)`, unless it already shows that data. */
export function refresh(node, data, draw) {
  const signature = JSON.stringify(data);
  if (shownData.get(node) !== signature) {
    shownData.set(node, signature);
    node.replaceChildren(...[draw(data)].flat().filter(isGiven));
  }
}

/** Gives a node exactly these children, without moving any that keep their order, so that focus stays. */
export function arrange(parent, children) {
  for (const child of [...parent.children].filter((child) => !children.includes(child))) {
    child.remove();
  }
  children.forEach((child, i) => {
    if (parent.children[i] !== child) parent.insertBefore(child, parent.children[i] ?? null);
  });
}
