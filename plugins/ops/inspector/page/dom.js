// Makes and updates elements. Strings only ever become text, and an update touches only what differs, so
// that focus and selected text outlast it.

/** @typedef {Record<string, string>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/**
 * @template {HTMLElement} [E=HTMLElement]
 * @param {string} id
 * @param {new () => E} [kind]
 */
export function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof (kind ?? HTMLElement))) throw new Error(`the page lacks #${id}`);
  return /** @type {E} */ (element);
}

/**
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * Makes an element's children like these, keeping the nodes that it has. For content without listeners.
 * @param {Element} parent
 * @param {(Node | string)[]} children
 */
export function patch(parent, ...children) {
  children.forEach((child, place) => {
    const wanted = typeof child === 'string' ? new Text(child) : child;
    const present = parent.childNodes[place];
    if (!present) parent.append(wanted);
    else if (present.nodeName !== wanted.nodeName) present.replaceWith(wanted);
    else if (present instanceof HTMLElement && wanted instanceof HTMLElement) patchElement(present, wanted);
    else setText(present, wanted.textContent ?? '');
  });
  while (parent.childNodes.length > children.length) parent.lastChild?.remove();
}

/**
 * @param {HTMLElement} present
 * @param {HTMLElement} wanted
 */
function patchElement(present, wanted) {
  for (const name of present.getAttributeNames()) if (!wanted.hasAttribute(name)) present.removeAttribute(name);
  for (const { name, value } of wanted.attributes) {
    if (present.getAttribute(name) === value) continue;
    // The content security policy refuses the attribute, and allows the property.
    if (name === 'style') present.style.cssText = value;
    else present.setAttribute(name, value);
  }
  patch(present, ...wanted.childNodes);
}

/**
 * Returns a function that shows items in `parent`. Each key keeps the element that `make` gave it.
 * @template T
 * @param {Element} parent
 * @param {(item: T) => unknown} keyOf
 * @param {(item: T) => { element: Element, update(item: T): void }} make
 * @returns {(items: T[]) => void}
 */
export function keyedList(parent, keyOf, make) {
  /** @type {Map<unknown, ReturnType<typeof make>>} */
  const rows = new Map();
  return (items) => {
    const wanted = new Map(items.map((item) => [keyOf(item), item]));
    for (const [key, row] of rows) {
      if (wanted.has(key)) continue;
      row.element.remove();
      rows.delete(key);
    }
    let next = parent.firstElementChild;
    for (const [key, item] of wanted) {
      const row = rows.get(key) ?? make(item);
      rows.set(key, row);
      row.update(item);
      if (row.element === next) next = next.nextElementSibling;
      else parent.insertBefore(row.element, next);
    }
  };
}

/**
 * A canvas's context, with the canvas sized to its box and the context scaled to CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {{ width: number, height: number }} box
 * @param {number} density
 */
export function sizedContext(canvas, box, density = devicePixelRatio) {
  const width = Math.round(box.width * density);
  const height = Math.round(box.height * density);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  context.setTransform(density, 0, 0, density, 0, 0);
  return context;
}
