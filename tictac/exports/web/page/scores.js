// Scores, as text and as colour. A `scale` is how large they tend to be, in a game that has a score.

import { place, toggle } from "./dom.js";

export const figure = (value) => value.toLocaleString("en", { maximumFractionDigits: 2 });

/** A score with its sign. The larger the scale, the fewer decimals are worth showing. */
export function signed(value, scale) {
  const digits = Math.min(Math.max(2 - Math.floor(Math.log10(scale ?? 1)), 0), 2);
  const size = Math.abs(value).toFixed(digits);
  return (value < 0 && Number(size) ? "−" : "+") + size;
}

/** Colours a button by its score, if it has one, and returns the score as text. */
export function tint(button, score, scale) {
  toggle(button, { scored: Number.isFinite(score) });
  if (!Number.isFinite(score)) return "";
  const strength = Math.round(75 * Math.sqrt(Math.min(Math.abs(score) / (scale ?? 1), 1)));
  place(button, { tint: score < 0 ? "var(--bad)" : "var(--good)", strength: `${strength}%` });
  return signed(score, scale);
}

/** Rings a button that is the end of a good route or of a bad one. */
export function markVerdicts(button, good, bad, wanted) {
  toggle(button, { hinted: good?.at(-1) === wanted, fault: bad?.at(-1) === wanted });
}
