// A drag from one cell to another, and a swipe across the board, by mouse or by touch.

const [DRAG_PX, SWIPE_PX] = [8, 30];

const cellAt = (element) => {
  const { cell } = element?.closest("[data-cell]")?.dataset ?? {};
  return cell === undefined ? undefined : Number(cell);
};

/**
 * `onLift` is given a cell, and returns the element to carry, or nothing if none may be dragged.
 * `onDrop` is given the cell under the pointer, if there is one, and `onSwipe` a direction.
 */
export function bindGestures(element, { onLift, onDrop, onSwipe }) {
  let press = null;
  let hasDragged = false;
  const offset = ({ clientX, clientY }) => [clientX - press.x, clientY - press.y];

  element.addEventListener("pointerdown", ({ target, clientX, clientY, isPrimary, button }) => {
    hasDragged = false;
    if (isPrimary && button === 0) press = { cell: cellAt(target), x: clientX, y: clientY };
  });
  addEventListener("pointermove", (event) => {
    if (!press || !event.isPrimary) return;
    const [x, y] = offset(event);
    if (!press.hasMoved && Math.hypot(x, y) > DRAG_PX) {
      press.hasMoved = true;
      press.load = press.cell === undefined ? undefined : onLift(press.cell);
      press.load?.classList.add("carried");
    }
    press.load?.style.setProperty("translate", `${x}px ${y}px`);
  });
  const release = (event) => {
    if (!press || !event.isPrimary) return;
    const [{ load }, [x, y]] = [press, offset(event)];
    press = null;
    load?.classList.remove("carried");
    load?.style.removeProperty("translate");
    if (event.type === "pointercancel") return;
    hasDragged = Boolean(load);
    if (load) onDrop(cellAt(document.elementFromPoint(event.clientX, event.clientY)));
    else if (Math.abs(x) > Math.max(Math.abs(y), SWIPE_PX)) onSwipe(x < 0 ? "left" : "right");
    else if (Math.abs(y) > SWIPE_PX) onSwipe(y < 0 ? "up" : "down");
  };
  addEventListener("pointerup", release);
  addEventListener("pointercancel", release);
  // A drag that ends where it began is followed by a click, which would take the pick back.
  const swallow = (event) => hasDragged && event.detail > 0 && event.stopPropagation();
  element.addEventListener("click", swallow, { capture: true });
}
