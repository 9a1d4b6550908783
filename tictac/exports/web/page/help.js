// "How to play": a game's lessons, each beside its picture.

import { Diagram } from "./diagram.js";
import { $, create } from "./dom.js";

export function showLessons({ title, layout, lessons }) {
  const picture = (position) => {
    const element = create("span", { className: "diagram", ariaHidden: true });
    element.hidden = !layout.cells.length;
    new Diagram(element, layout, () => create("i")).draw(position, position.legal);
    return element;
  };
  $("help-game").textContent = title;
  $("rules").replaceChildren(
    ...lessons.map((each) => create("li", {}, picture(each.picture), create("p", {}, each.text))),
  );
  $("thumbnail").replaceChildren(...lessons.slice(0, 1).map((each) => picture(each.picture)));
}

$("help").addEventListener("click", ({ target }) => {
  // The dialog's content fills it, so a click on the dialog itself is one on its backdrop.
  if (target === $("help") || target.matches("button")) $("help").close();
});
