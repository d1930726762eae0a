// Opening an action's form over the page, and showing what the server has to tell.
import { argsOf as argsOfButton, byId, onPress, toast, whileBusy } from "./common.js";
import { borrowWords, formKey, handBackWords, rescueEdit, settleSending, unsavedEdits } from "./drafts.js";
import { argsOf, arrange, fetchForm, followTable, newState } from "./forms.js";
import { recall, remember } from "./memory.js";
import { parse } from "./morph.js";
import "./safety_pause.js";
import { command, post, tablePath, thread, watchThread } from "./server.js";

const dialog = byId("dialog");
const notice = byId("notice");
const LEFT_OPEN = `open ${tablePath} ${document.body.dataset.seat}`;
let latest = 0;
let opened = null;

function showBorrowedWords(form, state) {
  const { words } = form.elements;
  if (!words || !("rolls" in form.dataset) || !borrowWords(state)) return;
  words.value = state.chosen.words;
  words.closest("details").open = true;
}

function focusFirst(form) {
  const empty = [...form.querySelectorAll(".page:not([hidden]) .run:not(details *) :is(.entry input, textarea)")].find((one) => !one.value);
  const isFirst = empty && !empty.closest(".field").querySelector(".label small");
  (isFirst ? empty : form.querySelector(".send .primary:not([hidden])")).focus({ preventScroll: !isFirst });
}

// With `unseen`, a form that leaves nothing to decide is sent without being shown.
export async function open(action, args, { unseen = false } = {}) {
  const turn = ++latest;
  const hasLeft = watchThread();
  const state = newState(formKey(action, args), args);
  const form = await fetchForm(action, state);
  if (hasLeft()) return;
  if (unseen && "routine" in form.dataset) return command(action, argsOf(form));
  // A slow answer does not open over a form that was asked for later.
  if (turn !== latest) return;
  byId("palette")?.close();
  opened = { action, args, state };
  dialog.replaceChildren(form);
  dialog.setAttribute("aria-label", form.querySelector("h2").textContent);
  if (!dialog.open) dialog.showModal();
  showBorrowedWords(form, state);
  arrange(form);
  focusFirst(form);
}

// It opens at once, so that a slow answer never arrives over something else.
async function tell(coming) {
  byId("palette")?.close();
  const waiting = parse('<div class="act"><p class="wait" aria-busy="true">One moment…</p></div>').firstChild;
  notice.replaceChildren(waiting);
  if (!notice.open) notice.showModal();
  try {
    waiting.replaceWith(parse(await coming));
  } catch (refusal) {
    notice.close();
    throw refusal;
  }
  notice.setAttribute("aria-label", notice.querySelector("h2")?.textContent ?? "One moment");
  notice.querySelector("button")?.focus();
}

onPress("data-action", (button) => {
  const args = argsOfButton(button);
  // The plain Roll button rolls as whoever is writing.
  const voice = button.form?.id === "composer" && button.form.elements.character.value;
  const unseen = Boolean(button.closest("[data-at-once]"));
  whileBusy(button, () => open(button.dataset.action, /^c\d+$/.test(voice) ? { character: voice } : args, { unseen }));
});

// A long form keeps its draft until it is sent, or thrown away here.
onPress("data-afresh", (button) => {
  if (!confirm("Discard what you have entered?")) return;
  remember(opened.state.key, null);
  whileBusy(button, () => open(opened.action, opened.args));
});
dialog.addEventListener("sent", ({ detail: receipt }) => {
  dialog.close();
  if (receipt.show) tell(receipt.show);
});
dialog.addEventListener("close", () => {
  if (dialog.open) return;
  dialog.querySelector("form")?.remove();
  // The button that opened the form may have gone meanwhile.
  if (document.activeElement === document.body) byId("dock")?.focus({ preventScroll: true });
  if (byId("composer") && handBackWords(opened.state)) toast("Your text was moved to the post box.");
});

const lacks = (form, names) => names.some((name) => !form.querySelector(`[data-field="${CSS.escape(name)}"]`));

// Changes to a page or a scene that has gone can never be saved, so their words move to the post box.
async function rescueEdits() {
  for (const { action, key, chosen, typed } of unsavedEdits()) {
    const form = await post(`${tablePath}/form`, { action, args: { page: chosen.page, scene: chosen.scene } }).then(parse, (refusal) => refusal.status === 403 && parse(""));
    if (!form || !lacks(form, ["text"]) || !typed.length || !rescueEdit(key)) continue;
    if (opened?.state.key === key) dialog.close();
    const gone = chosen.page ? "That page has been deleted or made secret." : "That scene has been deleted.";
    toast(`${gone} Your text was moved to the post box, as a whisper.`);
  }
}

// A form that nobody has typed in holds the page's words too, so it closes when its page goes.
async function closeIfGone() {
  const { action, args, state } = opened ?? {};
  if (!dialog.open || action !== "write_page" || !args.page || state.typed.length) return;
  const form = await post(`${tablePath}/form`, { action, args: { page: args.page } }).then(parse, (refusal) => refusal.status === 403 && parse(""));
  if (form && lacks(form, ["text"]) && opened.state === state && !state.typed.length) dialog.close();
}

document.addEventListener("refreshed", closeIfGone);
// A form that holds a whole file is too big to send at every change.
document.addEventListener("refreshed", () => dialog.querySelectorAll("form:not(:has([data-fills]))").forEach(followTable));
for (const name of ["refused", "refreshed"]) document.addEventListener(name, rescueEdits);
addEventListener("pageshow", rescueEdits);
new MutationObserver(() => dialog.open && lacks(dialog, opened.state.typed) && rescueEdits()).observe(dialog, { childList: true, subtree: true });

// A form with words in it is open again after a reload, unless it turns out to have been sent.
addEventListener("pagehide", () => dialog.open && recall(opened.state.key) && remember(LEFT_OPEN, { action: opened.action, args: opened.args, at: location.pathname, thread }));
const leftOpen = recall(LEFT_OPEN);
if (leftOpen?.at === location.pathname && (leftOpen.thread ?? thread) === thread) {
  remember(LEFT_OPEN, null);
  settleSending().then(() => recall(formKey(leftOpen.action, leftOpen.args)) && open(leftOpen.action, leftOpen.args)).catch(() => {});
}
