// Turns a mouse, a wheel and fingers into pans, zooms and taps.

/** A pointer that moves less than this many pixels taps. */
const TAP_SLACK = 5;
const PIXELS_PER_LINE = 30;

/**
 * Places are in pixels from the element's top left corner.
 * @param {HTMLElement} element
 * @param {{ pan(right: number, down: number): void, zoom(factor: number, x: number, y: number): void,
 *           tap(x: number, y: number): void }} actions
 */
export function listenForGestures(element, { pan, zoom, tap }) {
  /** @type {Map<number, { x: number, y: number }>} */
  const pointers = new Map();
  let dragging = false;

  /** @param {MouseEvent} event */
  function placeOf(event) {
    const box = element.getBoundingClientRect();
    return { x: event.clientX - box.left, y: event.clientY - box.top };
  }

  element.onpointerdown = (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, placeOf(event));
    dragging = pointers.size > 1;
  };

  element.onpointermove = (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    const now = placeOf(event);
    dragging ||= Math.hypot(now.x - before.x, now.y - before.y) > TAP_SLACK;
    if (!dragging) return;
    pointers.set(event.pointerId, now);
    pan((now.x - before.x) / pointers.size, (now.y - before.y) / pointers.size);
    const other = [...pointers.values()].find((pointer) => pointer !== now);
    if (!other) return;
    const span = (/** @type {typeof now} */ end) => Math.max(1, Math.hypot(end.x - other.x, end.y - other.y));
    zoom(span(now) / span(before), (now.x + other.x) / 2, (now.y + other.y) / 2);
  };

  element.onpointerup = (event) => {
    const place = pointers.get(event.pointerId);
    pointers.delete(event.pointerId);
    if (place && !dragging) tap(place.x, place.y);
  };
  element.onpointercancel = (event) => pointers.delete(event.pointerId);

  element.addEventListener('wheel', (event) => {
    event.preventDefault();
    const { x, y } = placeOf(event);
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE);
    // A pinch on a touchpad comes as small turns of the wheel, with the control key.
    zoom(Math.exp(-pixels / (event.ctrlKey ? 100 : 400)), x, y);
  }, { passive: false });
}
