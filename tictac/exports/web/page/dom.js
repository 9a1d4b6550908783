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

export function setMark(element, mark) {
  if (mark) element.dataset.mark = mark;
  else delete element.dataset.mark;
}

export const signed = (value) => (value < -0.005 ? "−" : "+") + Math.abs(value).toFixed(2);
