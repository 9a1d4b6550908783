// Small tools for the document. Text from a link or the server is only ever set as text.

export const $ = (id) => document.getElementById(id);

export function create(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** Leaves an unchanged text alone, so that a screen reader does not say it again. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Hands an element's measures to the style sheet, as custom properties. */
export function place(element, measures) {
  for (const [name, value] of Object.entries(measures)) {
    element.style.setProperty(`--${name}`, value);
  }
  return element;
}

/** Fills an element anew, but only if the `key` that decides its content has changed. */
export function fill(element, key, makeChildren) {
  const text = JSON.stringify(key);
  if (filled.get(element) === text) return;
  filled.set(element, text);
  element.replaceChildren(...makeChildren());
}
const filled = new WeakMap();

export function toggle(element, classes) {
  for (const [name, isOn] of Object.entries(classes)) element.classList.toggle(name, Boolean(isOn));
}
