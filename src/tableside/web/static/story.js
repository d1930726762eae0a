// The column of cards. It follows the end only for a reader who is already there.

import { localTimes, whileBusy } from "./common.js";
import { parse, update } from "./morph.js";
import { get, tablePath } from "./server.js";

const scroller = document.getElementById("scroller");
const story = document.getElementById("story");
const older = document.getElementById("older");
const unread = document.getElementById("unread");
let isAtEnd = true;

export function toEnd() {
  scroller.scrollTop = scroller.scrollHeight;
  isAtEnd = true;
  unread.hidden = true;
}

export const hasReadAll = () => isAtEnd && !document.hidden && getComputedStyle(scroller).visibility === "visible";

export function place(cards, { earlier = false } = {}) {
  for (const { id, place, html } of cards) {
    const fresh = localTimes(parse(html)).firstElementChild;
    const all = [...story.querySelectorAll(".card")];
    let card = document.getElementById(`card-${id}`);
    const hasMoved = Number(card?.dataset.place) !== place;
    // An old card that was only touched, as by an edit, waits until its page is asked for.
    if (!card && !earlier && !older.hidden && place < Number(older.dataset.before)) continue;
    if (card) update(card, fresh);
    card ??= fresh;
    const following = all.find((other) => other !== card && Number(other.dataset.place) > place) ?? null;
    if (!card.isConnected || (hasMoved && card.nextElementSibling !== following)) story.insertBefore(card, following);
    if (hasMoved && !earlier && !isAtEnd) unread.hidden = false;
  }
}

export function offerRerolls(numbers) {
  for (const button of story.querySelectorAll("[data-reroll]")) button.hidden = !numbers.includes(Number(button.dataset.reroll));
}

older.addEventListener("click", () =>
  whileBusy(older, async () => {
    const { cards, more } = await get(`${tablePath}/older`, { before: older.dataset.before });
    const fromEnd = scroller.scrollHeight - scroller.scrollTop;
    place(cards, { earlier: true });
    older.dataset.before = more;
    older.hidden = !more;
    scroller.scrollTop = scroller.scrollHeight - fromEnd;
  }),
);

let size = [];
const measure = () => [scroller.scrollHeight, scroller.clientHeight];

scroller.addEventListener("scroll", () => {
  const isNearEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
  // A scroll that comes with a change of size is the layout's, and not the reader's.
  if (isNearEnd || String(size) === String(measure())) isAtEnd = isNearEnd;
  if (isAtEnd) unread.hidden = true;
});
unread.addEventListener("click", toEnd);

const watcher = new ResizeObserver(() => {
  if (isAtEnd) toEnd();
  size = measure();
});
watcher.observe(scroller);
watcher.observe(story);

const marker = document.getElementById("new");
toEnd();
if (marker && marker.offsetTop < scroller.scrollTop) {
  scroller.scrollTop = marker.offsetTop - 20;
  isAtEnd = false;
  unread.hidden = false;
}
