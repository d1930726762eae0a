// The workshop's page: a list of entries, and beside it the form of the one that is being edited.

import { toast } from "./common.js";
import "./dialogs.js";
import { formKey, settleSending } from "./drafts.js";
import { arrange, fetchForm, newState } from "./forms.js";
import "./ios_downloads.js";
import { recall, remember } from "./memory.js";
import { morph, parse } from "./morph.js";
import { get } from "./server.js";

const editor = /** @type {HTMLElement} */ (document.getElementById("editor"));
const entries = /** @type {HTMLElement} */ (document.getElementById("entries"));
const finder = /** @type {HTMLInputElement} */ (document.getElementById("find"));
const ACTIONS = ["write_entry", "set_up_game", "add_random_table"];
const SEARCH_DELAY_MS = 200;
// The list keeps showing the part that the page was opened at, whichever entry is edited.
const listQuery = new URLSearchParams(formIn(location.search) ? "" : location.search);
let latestForm = 0;
let latestList = 0;
let searchTimer = 0;

/**
 * Returns the action and the arguments of the form that an address names, and the key of its draft.
 * @param {string} search
 */
function formIn(search) {
  // In the page's own address, `list` says which entries are listed.
  const { do: action, kind, ...rest } = Object.fromEntries(new URLSearchParams(search));
  const args = kind ? { list: kind, ...rest } : rest;
  return ACTIONS.includes(action) ? { action, args, key: formKey(action, args) } : null;
}

const links = () => [.../** @type {NodeListOf<HTMLAnchorElement>} */ (entries.querySelectorAll("a[data-edit]"))];

/** Marks the entry that is open, and each one that has changes which are not saved. */
function markList() {
  const open = formIn(location.search)?.key;
  for (const link of links()) {
    const key = formIn(link.search)?.key;
    if (key === open) link.setAttribute("aria-current", "true");
    else link.removeAttribute("aria-current");
    link.querySelector(".unsaved")?.remove();
    if (key !== open && recall(key)) {
      link.append(
        Object.assign(document.createElement("span"), { className: "tag unsaved", textContent: "not saved" }),
      );
    }
  }
}

async function refreshList() {
  const turn = ++latestList;
  const html = await get(`${location.pathname}?${listQuery}`).catch((refusal) => toast(refusal.message));
  if (!html || turn !== latestList) return;
  morph(entries, parse(html).querySelector("#entries"));
  markList();
}

/** Shows the form that the page's address names, or none. */
async function showForm() {
  const turn = ++latestForm;
  const wanted = formIn(location.search);
  if (!wanted) editor.replaceChildren();
  markList();
  if (!wanted) return;
  const state = newState(wanted.key, wanted.args);
  // A draft is kept once it holds something typed. Here a ticked box or an added rule is worth keeping too.
  if (!state.typed.length) state.typed.push("draft");
  const form = await fetchForm(wanted.action, state).catch((refusal) => toast(refusal.message));
  if (!form || turn !== latestForm) return;
  editor.replaceChildren(form);
  arrange(form);
  const heading = /** @type {HTMLElement} */ (editor.querySelector("h2"));
  heading.tabIndex = -1;
  const name = /** @type {HTMLInputElement | null} */ (editor.querySelector("[data-field=name] input"));
  (name && !name.value ? name : heading).focus();
}

/** @param {string} search */
function goTo(search) {
  if (search !== location.search) history.pushState(null, "", location.pathname + search);
  return showForm();
}

async function closeForm() {
  const link = links().find((one) => one.hasAttribute("aria-current"));
  await goTo(listQuery.size ? `?${listQuery}` : "");
  (link?.isConnected ? link : finder).focus();
}

entries.addEventListener("click", (event) => {
  const link = /** @type {Element} */ (event.target).closest("a[data-edit]");
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  goTo(link.search);
});

// Anywhere else, these buttons belong to a dialog.
editor.addEventListener("click", (event) => {
  const button = /** @type {Element} */ (event.target).closest("[data-close], [data-afresh]");
  if (!button) return;
  event.stopPropagation();
  if (button.hasAttribute("data-close")) closeForm();
  else if (confirm("Discard what you have entered?")) {
    remember(formIn(location.search)?.key, null);
    showForm();
  }
});

// What comes of a trial's roll can be below the fold.
let isTrying = false;
editor.addEventListener("click", (event) => {
  isTrying = Boolean(/** @type {Element} */ (event.target).closest(".trial [data-add]"));
});
new MutationObserver(() => {
  if (isTrying) editor.querySelector(".trial")?.scrollIntoView({ block: "end" });
}).observe(editor, { childList: true, characterData: true, subtree: true });
editor.addEventListener("input", () => {
  isTrying = false;
});

editor.addEventListener("sent", () => {
  closeForm();
  toast("Saved.");
});

for (const name of ["commanded", "gotthrough"]) document.addEventListener(name, refreshList);
addEventListener("popstate", showForm);

finder.form?.addEventListener("submit", (event) => event.preventDefault());
finder.addEventListener("input", () => {
  for (const name of ["list", "page"]) listQuery.delete(name);
  listQuery.set("q", finder.value);
  clearTimeout(searchTimer);
  searchTimer = setTimeout(refreshList, SEARCH_DELAY_MS);
});

const first = links().find((link) => link.hasAttribute("data-first"));
if (first && !location.search) history.replaceState(null, "", first.search);
// A draft that turns out to have been saved must not be opened again.
settleSending().then(showForm);
