// Offers completions while someone types in a text box. The box's `aria-controls` names the list that shows them.
//
// This module offers pages and people after "[[". Other modules can add their own sources, as mentions.js does.

import { get, tablePath } from "./server.js";

/**
 * @typedef {object} Offer
 * @property {string} name
 * @property {string} note
 * @property {string} text What to put in the box.
 * @property {number} start Where the text that it replaces starts.
 * @property {number} end
 * @property {() => void} [onTaken]
 */
/** @typedef {(box: HTMLTextAreaElement) => Offer[] | Promise<Offer[]> | null} Source */

const PAUSE_MS = 120;

/** @type {Source[]} The first that returns anything but null is used. */
const sources = [linkOffers];
/** @type {{box: HTMLTextAreaElement, list: HTMLElement, offers: Offer[], chosen: number} | null} */
let shown = null;
// Counts keys and taps, so that offers which come late are dropped.
let turn = 0;

/** @param {Source} source */
export const addSource = (source) => sources.push(source);

/** @type {Source} */
function linkOffers(box) {
  const caret = box.selectionStart;
  const typed = /(?<!\\)\[\[([^[\]|\n]{0,100})$/.exec(box.value.slice(Math.max(caret - 110, 0), caret))?.[1];
  if (typed === undefined) return null;
  // The rest of a link that is being corrected is replaced too.
  const rest = /^[^[\]|\n]{0,100}\]\]/.exec(box.value.slice(caret, caret + 110))?.[0] ?? "";
  const place = { start: caret - typed.length - 2, end: caret + rest.length };
  return fetchNames(typed).then((found) => found.map(({ name, note, link }) => ({ name, note, text: link, ...place })));
}

/**
 * Asks the server once the typing has paused. If it cannot answer, the writer types the name themselves.
 * @param {string} q
 * @returns {Promise<{name: string, note: string, link: string}[]>}
 */
async function fetchNames(q) {
  const asked = turn;
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  return asked === turn ? get(`${tablePath}/completions`, { q }).catch(() => []) : [];
}

function close() {
  turn++;
  if (!shown) return;
  shown.list.hidden = true;
  shown.list.replaceChildren();
  shown.box.removeAttribute("aria-activedescendant");
  shown = null;
}

/** @param {number} at */
function choose(at) {
  if (!shown) return;
  const options = [...shown.list.children];
  shown.chosen = (at + options.length) % options.length;
  for (const [index, option] of options.entries()) option.setAttribute("aria-selected", `${index === shown.chosen}`);
  shown.box.setAttribute("aria-activedescendant", options[shown.chosen].id);
}

/**
 * Returns how far below the top of a box the line with the caret ends.
 * @param {HTMLTextAreaElement} box
 */
function caretDepth(box) {
  const copy = Object.assign(document.createElement("textarea"), { value: box.value.slice(0, box.selectionStart) });
  Object.assign(copy.style, { position: "absolute", width: `${box.offsetWidth}px`, height: 0, minHeight: 0 });
  copy.style.overflow = "hidden";
  box.after(copy);
  const depth = copy.scrollHeight - box.scrollTop;
  copy.remove();
  return Math.min(depth, box.offsetHeight);
}

/**
 * @param {HTMLTextAreaElement} box
 * @param {Offer[]} offers
 */
function show(box, offers) {
  const list = document.getElementById(box.getAttribute("aria-controls") ?? "");
  if (!list || !offers.length) return close();
  shown = { box, list, offers, chosen: 0 };
  list.replaceChildren(
    ...offers.map(({ name, note }, at) => {
      const option = Object.assign(document.createElement("li"), { id: `${list.id}-${at}` });
      option.setAttribute("role", "option");
      option.append(name, Object.assign(document.createElement("small"), { textContent: note && ` ${note}` }));
      return option;
    }),
  );
  list.hidden = false;
  choose(0);
  // The post box has its list above it. A form's box can be taller than the screen, so its list follows the caret.
  if (box.closest(".field")) {
    list.style.top = `${box.offsetTop + caretDepth(box)}px`;
    list.scrollIntoView({ block: "nearest" });
  }
}

/** @param {number} at */
function take(at) {
  if (!shown) return;
  const [box, offer] = [shown.box, shown.offers[at]];
  box.setRangeText(offer.text, offer.start, offer.end, "end");
  box.dispatchEvent(new Event("input", { bubbles: true }));
  close();
  offer.onTaken?.();
}

document.addEventListener("input", async ({ target: box }) => {
  if (!(box instanceof HTMLTextAreaElement && box.hasAttribute("aria-autocomplete"))) return;
  close();
  const asked = turn;
  const offers = await sources.reduce((/** @type {ReturnType<Source>} */ found, source) => found ?? source(box), null);
  if (asked === turn) show(box, offers ?? []);
});

document.addEventListener("focusout", close);
document.addEventListener("click", close);

document.addEventListener(
  "keydown",
  (event) => {
    if (["ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key)) return close();
    // While a word is being composed, as in Japanese, these keys belong to the keyboard's own list.
    if (!shown || event.ctrlKey || event.metaKey || event.isComposing) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") choose(shown.chosen + (event.key === "ArrowUp" ? -1 : 1));
    else if (event.key === "Enter" || event.key === "Tab") take(shown.chosen);
    else if (event.key === "Escape") close();
    else return;
    // Escape would otherwise close the form as well.
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);

// Not on click, by when the box would have lost the focus, and a phone its keyboard.
document.addEventListener("mousedown", (event) => {
  const option = event.target instanceof Element && event.target.closest("li");
  if (!option || option.parentElement !== shown?.list) return;
  event.preventDefault();
  take([...shown.list.children].indexOf(option));
});
