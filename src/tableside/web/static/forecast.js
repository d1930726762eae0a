// Runs the forecast on a page: asks for its progress until it is over, and stops it when asked to or left.
import { morph, parse } from "./morph.js";
import { get, post } from "./server.js";

const EVERY = 600;
const WHEN_BUSY = 3000;
/** The latest request for each place. An earlier one is ignored when it is answered. @type {WeakMap<Element, object>} */
const latest = new WeakMap();

/** @param {HTMLElement} place */
const jobIn = (place) => place.querySelector("[data-job]")?.getAttribute("data-job") ?? "";
/** @type {(place: HTMLElement, what: string, job: string) => string} */
const address = (place, what, job) => `${place.dataset.forecastAt}/${what}?${place.dataset.query}&job=${job}`;
/** @param {HTMLElement} place */
const isShown = (place) => place.isConnected && place.closest("dialog")?.open !== false;

/**
 * Show the answer to a request, and ask again for as long as the forecast is running.
 * @param {HTMLElement} place
 * @param {Promise<string>} request
 * @param {boolean} isStop Whether the request is to stop, in which case it is sent again if it gets no answer.
 */
async function show(place, request, isStop = false) {
  latest.set(place, request);
  const hadFocus = () => place.contains(document.activeElement);
  let wait = EVERY;
  try {
    const html = await request;
    if (latest.get(place) !== request) return;
    const wasFocused = hadFocus();
    morph(place, parse(html));
    if (wasFocused && !hadFocus()) place.focus({ preventScroll: true });
    if (!jobIn(place)) return;
  } catch (refusal) {
    const { status, message } = /** @type {import("./server.js").Refusal} */ (refusal);
    if (!jobIn(place)) place.textContent = message;
    if (status !== 429 && status !== 0) return place.replaceChildren(message);
    // The page's own notice is behind the dialog.
    const notice = place.querySelector("[data-key=status]");
    if (notice && status === 0) notice.textContent = "The connection is lost. Trying again…";
    wait = WHEN_BUSY;
  }
  setTimeout(() => {
    if (latest.get(place) !== request) return;
    if (!isShown(place)) post(address(place, "stop", jobIn(place))).catch(() => {});
    else if (isStop) stop(place);
    else show(place, get(address(place, "progress", jobIn(place))));
  }, wait);
}

/** @param {HTMLElement} place */
function stop(place) {
  show(place, post(address(place, "stop", jobIn(place))), true);
}

/**
 * Start the forecast in a place, unless it has been started.
 * @param {HTMLElement} place
 */
export function run(place) {
  if (!latest.has(place)) show(place, get(address(place, "progress", "")));
}

document.addEventListener("click", ({ target }) => {
  const place = target instanceof Element ? target.closest(".forecast") : null;
  if (!(place instanceof HTMLElement && target instanceof Element)) return;
  if (target.closest("[data-stop-forecast]")) stop(place);
  if (target.closest("[data-restart-forecast]")) show(place, get(address(place, "progress", "")));
});

// A number starts with a range around its present value. A yes or no needs none.
document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLSelectElement && target.form?.matches(".compare"))) return;
  const { now, least, most } = target.selectedOptions[0].dataset;
  const lowest = Math.max(Number(least), Number(now) > 0 && Number(least) < -99 ? 1 : -Infinity);
  const ends = [Math.max(lowest, Number(now) - 2), Math.min(Number(most), Number(now) + 2)];
  target.form.querySelectorAll("[data-range]").forEach((label, at) => {
    label.toggleAttribute("hidden", now === undefined);
    const box = label.querySelector("input");
    if (box) box.value = now === undefined ? "" : String(ends[at]);
  });
});
