// Everything goes into the page as text, never as markup.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** Leaves the same text alone, so that a screen reader does not repeat it. @param {string} id @param {string | number} text */
export function setText(id, text) {
  if (byId(id).textContent !== String(text)) byId(id).textContent = String(text);
}

/** @param {string} id @param {number} value @param {number} max */
export function setProgress(id, value, max) {
  Object.assign(byId(id), { max: Math.max(max, 1), value });
}
