// A question, as a sheet that rises from the foot of the page and can be lowered again.
import { byId, clockTime, isWide, onPress, toast, whileBusy } from "./common.js";
import { questionKey, rescueWords } from "./drafts.js";
import { arrange, fetchForm, newState, redraw } from "./forms.js";
import { addLayer } from "./history.js";
import { thread } from "./server.js";

const sheet = byId("asking");
const handle = byId("handle");
const another = byId("next-question");
const answer = byId("answer");
const skip = document.querySelector("a.skip");
const USUAL_SKIP = skip.textContent;
// Each question's state is kept while another is shown.
const states = new Map();
// Those that were lowered do not rise again by themselves.
const lowered = new Set();
let questions = [];
let shown = null;
let latest = 0;
let retry;
// The question that a notification was opened for.
const linked = new URLSearchParams(location.search).get("question");

const mine = () => questions.filter((one) => one.mine);
const isRaised = () => !sheet.hidden && !answer.hidden;
const isWriting = () => Boolean(document.activeElement.closest("#composer") && byId("composer").elements.text.value);

// On a phone, a question covers the story. One that is still being fetched is about to.
export const mayCoverStory = () => !isWide() && (isRaised() || (!shown && mine().length > 0));

// On a phone, these questions stay below "While you were away", unless the reader has come for one of them.
export function lowerForSummary(open) {
  if (isWide() || !document.querySelector("#new:not([hidden]) #summary") || open.some((one) => one.id === linked)) return;
  for (const { id } of open) lowered.add(id);
  if (shown?.mine) setRaised(false);
}

function label() {
  const at = mine().findIndex((one) => one.id === shown.id);
  handle.querySelector("b").textContent = shown.whose + (shown.due ? `, by ${clockTime(new Date(shown.due))}` : "");
  handle.querySelector("bdi").textContent = shown.title;
  byId("moved").textContent = shown.why_moved && `This deadline was ${shown.why_moved}.`;
  another.hidden = at < 0 || mine().length < 2;
  another.textContent = `${at + 1} of ${mine().length} ›`;
  another.title = "The next question";
}

function setRaised(raised) {
  answer.hidden = !raised;
  handle.setAttribute("aria-expanded", raised);
  byId("table").classList.toggle("asked", raised && !sheet.hidden);
  skip.textContent = isRaised() ? "Skip to the question" : USUAL_SKIP;
  if (raised) arrange(answer.firstChild);
}

async function show(question, raised) {
  const turn = ++latest;
  if (!states.has(question.id)) states.set(question.id, newState(questionKey(question.id), { question: question.id }));
  const form = await fetchForm("answer", states.get(question.id));
  if (turn !== latest || !questions.some((one) => one.id === question.id)) return;
  shown = question;
  answer.replaceChildren(form);
  sheet.hidden = false;
  label();
  setRaised(raised);
}

function close() {
  latest++;
  const hadFocus = sheet.contains(document.activeElement);
  shown = null;
  sheet.hidden = true;
  answer.replaceChildren();
  setRaised(false);
  return hadFocus;
}

function focusForm() {
  answer.querySelector(".answer, [type=submit]")?.focus({ preventScroll: true });
}

// Someone else's question is put away when it is lowered. One's own stays in sight.
async function lower() {
  if (shown.mine) {
    lowered.add(shown.id);
    setRaised(false);
    handle.focus();
    return;
  }
  close();
  byId("dock").focus();
  if (mine().length) await show(mine()[0], false);
}

// Follow the table's questions, and give those of this seat that are new.
export async function follow(now) {
  const fresh = now.filter((one) => one.mine && !mine().some((old) => old.id === one.id));
  const same = now.find((one) => one.id === shown?.id);
  const hadFocus = shown && !same && close();
  questions = now;
  if (same) {
    if (same.version !== shown.version) redraw(answer.firstChild);
    shown = same;
    label();
  }
  // A new question comes to the front, unless another is being answered. On a phone it would cover the post box.
  // The GM's own is listed before those that they answer for others, and displaces one unless the focus is in it.
  const isAhead = fresh[0] === now[0] && !sheet.contains(document.activeElement);
  const front = same && isRaised() && !isAhead ? null : (fresh.find((one) => one.id === linked) ?? fresh[0] ?? (same ? null : mine()[0]));
  clearTimeout(retry);
  if (front) await show(front, !lowered.has(front.id) && (isWide() || !isWriting())).catch(() => (retry = setTimeout(() => follow(questions), 2000)));
  if (hadFocus) isRaised() ? handle.focus() : byId("dock").focus();
  const movedTo = await rescueWords(now.map((one) => one.id));
  if (movedTo) toast(`That question has closed. What you typed is in the post box${movedTo === thread ? "" : " of its own thread"}.`);
  return fresh;
}

onPress("data-raise", (button) =>
  whileBusy(button, async () => {
    const question = questions.find((one) => one.id === button.dataset.raise);
    if (question) await show(question, true);
    focusForm();
  }),
);

another.addEventListener("click", () =>
  whileBusy(another, () => show(mine()[(mine().findIndex((one) => one.id === shown.id) + 1) % mine().length], true)),
);

// The question comes before the actions, so the link would otherwise skip over it.
skip.addEventListener("click", (event) => {
  if (!isRaised()) return;
  event.preventDefault();
  handle.focus();
});

let touchedAt = null;
handle.addEventListener("click", () => (isRaised() ? lower() : setRaised(true)));
handle.addEventListener("touchstart", ({ touches }) => (touchedAt = touches[0].clientY), { passive: true });
handle.addEventListener("touchend", ({ changedTouches }) => {
  const pulled = changedTouches[0].clientY - touchedAt;
  if (Math.abs(pulled) > 30 && pulled > 0 === isRaised()) handle.click();
});
sheet.addEventListener("keydown", ({ key }) => key === "Escape" && isRaised() && lower());
addLayer({ isOpen: () => !isWide() && isRaised(), close: lower, staysOpen: true });
// Most questions close with their answer. One that stays open for more starts afresh.
sheet.addEventListener("sent", ({ target }) => setTimeout(() => target.isConnected && redraw(target), 1000));
