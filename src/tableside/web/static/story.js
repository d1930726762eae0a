// The column of cards. It follows the end only for a reader who is already there.
import { byId, localTimes, onPress, whileBusy } from "./common.js";
import { tumble } from "./dice.js";
import { parse, update } from "./morph.js";
import { get, tablePath, watchThread } from "./server.js";

export const scroller = byId("scroller");
const story = byId("story");
const older = byId("older");
const unfolded = new Set();
const runOf = new WeakMap();
let isFollowing = true;
let rerolls = [];
let ownRerolls = [];

export const cards = () => [...story.querySelectorAll(".card")];
export const placeOf = (card) => Number(card.dataset.place);
export const isAtEnd = () => isFollowing;
// A sample fight in the overlay has cards with the same ids, so only the story is searched.
const cardWithId = (id) => story.querySelector(`#card-${id}`);
const cardAfter = (place) => cards().find((card) => placeOf(card) > place) ?? null;

export function toEnd() {
  scroller.scrollTop = scroller.scrollHeight;
  isFollowing = true;
  byId("unread").hidden = true;
}

export function scrollTo(element) {
  scroller.scrollTop += element.getBoundingClientRect().top - scroller.getBoundingClientRect().top - 12;
  isFollowing = isNearEnd();
  byId("unread").hidden = isFollowing;
}

// Make a change without moving what the reader is looking at. Safari does not do that by itself.
export function holdingStill(change) {
  const top = scroller.getBoundingClientRect().top;
  const anchors = cards().filter((card) => card.getBoundingClientRect().bottom > top).slice(0, 5);
  const before = anchors.map((card) => [card, placeOf(card), card.getBoundingClientRect().top]);
  change();
  const [anchor, , was] = before.find(([card, place]) => placeOf(card) === place && card.offsetHeight) ?? [];
  if (anchor) scroller.scrollTop += anchor.getBoundingClientRect().top - was;
}

// A run of bookkeeping is one line, which says how long the run is and what its latest change was.
export function fold() {
  const runs = [[]];
  for (const child of story.querySelectorAll(":scope > :is(.card, #gap, #new:not([hidden]))")) {
    if (child.matches(".minor")) runs.at(-1).push(child);
    else if (runs.at(-1).length) runs.push([]);
    if (child.matches(".card")) child.hidden = false;
  }
  const buttons = new Map([...story.querySelectorAll("[data-unfold]")].map((button) => [button.dataset.unfold, button]));
  for (const run of runs) {
    const lines = run.flatMap((card) => [...card.querySelectorAll(".line:not(.late)")]);
    if (lines.length < 2) continue;
    const isOpen = run.some((card) => unfolded.has(card.id));
    for (const card of run) card.hidden = !isOpen;
    const button = buttons.get(run[0].id) ?? byId("fold").content.firstElementChild.cloneNode(true);
    buttons.delete((button.dataset.unfold = run[0].id));
    runOf.set(button, run);
    button.setAttribute("aria-expanded", isOpen);
    button.querySelector("b").textContent = `${lines.length} updates`;
    button.querySelector("bdi").replaceChildren(...[...lines.at(-1).querySelectorAll("span, del")].map((part) => part.cloneNode(true)));
    if (button.nextElementSibling !== run[0]) run[0].before(button);
  }
  for (const button of buttons.values()) button.remove();
}

// A card's own button starts from the roll that went worst for the party, and prefers one that concerns this player.
export function offerRerolls(numbers = rerolls, own = ownRerolls) {
  rerolls = numbers;
  ownRerolls = own;
  for (const button of story.querySelectorAll("[data-reroll]")) button.hidden = !numbers.includes(Number(button.dataset.reroll));
  for (const button of story.querySelectorAll(".reroll")) {
    const offered = [...button.parentElement.querySelectorAll("[data-reroll]:not([hidden])")];
    offered.sort((a, b) => own.includes(Number(b.dataset.reroll)) - own.includes(Number(a.dataset.reroll)));
    const worst = ["bad", "mixed", "good"].map((tone) => offered.find((one) => one.dataset.tone === tone)).find(Boolean);
    button.hidden = !worst;
    if (worst) button.dataset.args = worst.dataset.args;
  }
}

// The replies to a post that has been hidden or edited quote it as it is now.
function requote(card) {
  for (const template of card.querySelectorAll("[data-quotation]")) {
    const quotation = template.content.firstElementChild;
    template.remove();
    for (const old of story.querySelectorAll(`[data-quotes="${quotation.dataset.quotes}"]`)) old.replaceWith(quotation.cloneNode(true));
  }
}

// Put cards in their places, and give those that are new or have moved. `isOld` is for pages of what was told before.
export function place(drawn, { isOld = false } = {}) {
  const arrived = [];
  if (!drawn.length) return arrived;
  holdingStill(() => {
    for (const { id, place, html } of drawn) {
      let card = cardWithId(id);
      const hasMoved = Number(card?.dataset.place) !== place;
      const fresh = localTimes(parse(html)).firstElementChild;
      requote(fresh);
      // An old card that was only touched, as by an edit, waits until its page is asked for.
      if (!card && !isOld && !older.hidden && place < Number(older.dataset.before)) continue;
      if (card) update(card, fresh);
      card ??= fresh;
      const following = cardAfter(place);
      if (!card.isConnected || (hasMoved && card.nextElementSibling !== following)) story.insertBefore(card, following);
      if (hasMoved) arrived.push(card);
      tumble(card, { quietly: isOld });
    }
    arrange();
  });
  return arrived;
}

function arrange() {
  const gap = byId("gap");
  const following = gap && cardAfter(Number(gap.dataset.after));
  if (gap && gap.nextElementSibling !== following) story.insertBefore(gap, following);
  fold();
  offerRerolls();
}

older.addEventListener("click", () =>
  whileBusy(older, async () => {
    const hasLeft = watchThread();
    const page = await get(`${tablePath}/older`, { before: older.dataset.before });
    if (hasLeft()) return;
    older.dataset.before = page.more;
    holdingStill(() => (older.hidden = !page.more));
    place(page.cards, { isOld: true });
  }),
);

// What lies between where the reader stopped and the newest page is fetched as they come to it.
async function readOn(gap) {
  const page = await get(`${tablePath}/newer`, { after: gap.dataset.after });
  if (!gap.isConnected) return;
  if (page.more && page.more + 1 < Number(gap.dataset.before)) gap.dataset.after = page.more;
  else holdingStill(() => gap.remove());
  place(page.cards, { isOld: true });
}

function readOnIfNear() {
  const gap = byId("gap");
  const below = gap && gap.getBoundingClientRect().top - scroller.getBoundingClientRect().bottom;
  if (gap && below > 0 && below < 800) gap.click();
}

// A reply's quotation leads to the post itself, if that is on the page.
story.addEventListener("click", (event) => {
  const card = cardWithId(event.target.closest("[data-card]")?.dataset.card);
  if (!card) return;
  event.preventDefault();
  scrollTo(card);
  card.animate({ background: ["var(--wash)", "transparent"] }, 1500);
});

// A post's menu is moved up as far as it must be to fit above the post box.
story.addEventListener("toggle", ({ target }) => {
  if (!target.matches(".tools[open]")) return;
  const menu = target.lastElementChild;
  menu.style.top = "100%";
  const [box, frame] = [menu, scroller].map((one) => one.getBoundingClientRect());
  const lift = Math.min(box.bottom - frame.bottom + 8, box.top - frame.top);
  if (lift > 0) Object.assign(menu.style, { top: `calc(100% - ${lift}px)`, right: "2rem" });
}, true);

onPress("data-after", (gap) => whileBusy(gap, () => readOn(gap)));
onPress("data-unfold", (button) => {
  const isOpen = button.getAttribute("aria-expanded") === "true";
  for (const { id } of runOf.get(button)) unfolded[isOpen ? "delete" : "add"](id);
  fold();
  // A long run opens below its line, which must not scroll away.
  isFollowing = isNearEnd();
});

let size = [];
const measure = () => [scroller.scrollHeight, scroller.clientHeight];
const isNearEnd = () => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;

scroller.addEventListener("scroll", () => {
  // A scroll that comes with a change of size is the layout's, and not the reader's.
  if (isNearEnd() || String(size) === String(measure())) isFollowing = isNearEnd();
  if (isFollowing) byId("unread").hidden = true;
  readOnIfNear();
});

byId("unread").addEventListener("click", toEnd);

const watcher = new ResizeObserver(() => {
  if (isFollowing) toEnd();
  size = measure();
});
watcher.observe(scroller);
for (const part of scroller.children) watcher.observe(part);

function begin() {
  arrange();
  tumble(story, { quietly: true });
  toEnd();
}

// Show the story of another thread's page in place of this one.
export function replaceStory(fresh) {
  const freshOlder = fresh.querySelector("#older");
  update(older, freshOlder);
  freshOlder.replaceWith(older);
  story.replaceChildren(...fresh.childNodes);
  unfolded.clear();
  begin();
}

begin();
