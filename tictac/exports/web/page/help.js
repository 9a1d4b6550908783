// "How to play": a game's lessons, each beside its picture if it has one.

import { Diagram } from "./diagram.js";
import { $, create } from "./dom.js";

export function showLessons(about) {
  const picture = (position) => {
    if (!position) return "";
    const element = create("span", { className: "diagram", ariaHidden: true });
    new Diagram(element, about, null, () => create("i", { className: "spot" })).draw(position);
    return element;
  };
  const { title, lessons } = about;
  $("help-game").textContent = title;
  $("rules").replaceChildren(
    ...lessons.map((each) => create("li", {}, picture(each.picture), create("p", {}, each.text))),
  );
  $("thumbnail").replaceChildren(picture(lessons[0]?.picture));
}

$("help").addEventListener("click", ({ target }) => {
  // The dialog's content fills it, so a click on the dialog itself is one on its backdrop.
  if (target === $("help") || target.matches("button")) $("help").close();
});
