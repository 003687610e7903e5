// Turning and zooming the views: by pointer, by keys and by buttons.
"use strict";

const arrowKeys = new Map([
  ["ArrowLeft", [-1, 0]], ["ArrowRight", [1, 0]], ["ArrowUp", [0, -1]], ["ArrowDown", [0, 1]],
]);

/** click(x, y), in [−1, 1]², hears of a press that did not drag. */
function steerWith(canvas, click) {
  let last;
  let travelled = 0;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    last = event;
    travelled = 0;
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!canvas.hasPointerCapture(event.pointerId)) return;
    const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    last = event;
    travelled += Math.hypot(right, down);
    viewpoint.rotate(0.01 * right, 0.01 * down);
  });
  canvas.addEventListener("click", ({ offsetX, offsetY }) => {
    const half = canvas.clientWidth / 2;
    if (travelled < 4) click(offsetX / half - 1, 1 - offsetY / half);
  });
  // The plain wheel still scrolls the page. A pinch on a touchpad arrives with Ctrl.
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    viewpoint.magnify(Math.exp(-0.01 * Math.min(Math.max(event.deltaY, -15), 15)));
  }, { passive: false });
  canvas.addEventListener("keydown", (event) => {
    if (!arrowKeys.has(event.key)) return;
    event.preventDefault();
    viewpoint.rotate(...arrowKeys.get(event.key).map((sign) => (sign * Math.PI) / 12));
  });
}

/** Nothing without WebGL. */
function viewButtons(savePicture) {
  const named = (node, title) => Object.assign(node, { title, ariaLabel: title });
  return stage && box("buttons",
    named(button("→", () => viewpoint.rotate(Math.PI / 2, 0)), "A quarter turn to the right"),
    named(button("↓", () => viewpoint.rotate(0, Math.PI / 2)), "A quarter turn down"),
    named(button("+", () => viewpoint.magnify(1.2)), "Zoom in"),
    named(button("−", () => viewpoint.magnify(1 / 1.2)), "Zoom out"),
    button("Reset", () => viewpoint.reset()),
    savePicture && button("Save PNG", savePicture));
}
