// "Do anything": one box that finds actions, sheets, pages and rules.
import { byId, isWide, plain } from "./common.js";
import { get, tablePath } from "./server.js";

export const palette = byId("palette");
const box = byId("sought");
const searches = [byId("in-story"), byId("in-help")];
const rules = byId("found-rules");
let rulesFound;
// The result whose name or keywords fit best. Without one, Enter waits for the rules.
let best;

const shown = () => [...palette.querySelectorAll(":is(button, a).result:not([hidden])")];

// A word must match from its start, so that "xp" does not find "export". Some scripts have no spaces to start from.
const hasWord = (text, word) => text.split(word).slice(0, -1).some((before, at) => !/[a-z]$/.test(before || (at ? word : "")));

// How well a result fits, the best first.
const [WHOLE_NAME, START_OF_NAME, IN_NAME, IN_KEYWORDS, IN_DESCRIPTION, NO_FIT] = [0, 1, 2, 3, 4, 5];

function fit(result, words) {
  const name = plain(result.querySelector(":scope > :is(span, bdi):not(.face)").textContent.trim());
  const has = (...texts) => words.every((word) => hasWord(plain(texts.join(" ")), word));
  if (name === words.join(" ")) return WHOLE_NAME;
  if (name.startsWith(words.join(" "))) return START_OF_NAME;
  if (has(name)) return IN_NAME;
  if (has(name, result.dataset.also)) return IN_KEYWORDS;
  return has(result.textContent, result.dataset.also, result.dataset.about) ? IN_DESCRIPTION : NO_FIT;
}

export function filter() {
  const words = plain(box.value).split(" ").filter(Boolean);
  const fits = new Map([...palette.querySelectorAll("#actions .result")].map((one) => [one, fit(one, words)]));
  const named = (selector) => [...fits.keys()].filter((one) => one.matches(selector) && fits.get(one) <= IN_KEYWORDS).sort((a, b) => fits.get(a) - fits.get(b))[0];
  const atTable = named(":is(button, a):not(#found-help *)");
  best = words.length ? (atTable ?? named("#found-help *")) : undefined;
  // If nothing at the table has that name, it is probably a word of the game. Its rule comes first, and descriptions count.
  if (Boolean(atTable) === (rules.nextElementSibling === byId("actions"))) byId("actions")[atTable ? "after" : "before"](rules);
  rules.hidden = !words.length;
  for (const [one, how] of fits) one.hidden = words.length ? how > (atTable ? IN_KEYWORDS : IN_DESCRIPTION) : one.matches(".sought");
  for (const group of byId("actions").children) group.hidden = !group.querySelector(".result:not([hidden])");
  if (words.length) byId("found-barred").open = true;
  palette.classList.toggle("searching", words.length > 0);
  for (const link of searches) {
    link.hidden = !words.length;
    link.search = new URLSearchParams({ q: box.value });
    link.querySelector("bdi").textContent = `“${box.value}”`;
  }
  for (const one of palette.querySelectorAll(".first")) one.classList.remove("first");
  if (words.length) (best ?? shown()[0]).classList.add("first");
}

// It opens before its results have come, so that no letter is lost.
// On a phone the keyboard would cover them, so the box gets the focus only if a real key has opened it.
export function openPalette(byKey = false) {
  box.value = "";
  rules.replaceChildren();
  if (byId("found-barred")) byId("found-barred").open = false;
  palette.showModal();
  (byKey || isWide() ? box : palette.querySelector("[data-close]")).focus();
}

// The server searches the rules, once the typing has paused.
async function findRules() {
  const q = box.value;
  await new Promise((resolve) => setTimeout(resolve, 150));
  if (q !== box.value) return;
  const found = q.trim() ? await get(`${tablePath}/help/rules`, { q: q.slice(0, 200) }).catch(() => "") : "";
  if (q !== box.value) return;
  rules.innerHTML = found;
  if (byId("found-barred")) filter();
}

box.addEventListener("input", () => {
  rules.replaceChildren();
  rulesFound = findRules();
  if (byId("found-barred")) filter();
});

palette.addEventListener("keydown", async (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    const stops = [box, ...shown()];
    stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
  } else if (event.key === "Enter" && event.target === box) {
    // Or the same press would go on to the button of the form that it opens.
    event.preventDefault();
    if (!best) await rulesFound;
    if (palette.open) palette.querySelector(".first")?.click();
  } else if (event.key === "Escape") {
    palette.close();
  }
});
