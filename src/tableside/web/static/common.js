// What works on every page: buttons, menus, copying, times, growing text boxes and the theme.
import { remember } from "./memory.js";
import { command, post, tablePath } from "./server.js";

export const byId = (id) => document.getElementById(id);
export const isWide = () => matchMedia("(min-width: 64rem)").matches;
// Text without its case, accents and kind of apostrophe, for comparing.
export const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").replaceAll("’", "'").toLowerCase();

let fading;
// It is kept here, because it leaves the page when a dialog that holds it is filled afresh.
const place = byId("toast");

export function toast(message) {
  // An open dialog covers all else, and hides it from screen readers.
  (document.activeElement.closest("dialog[open]") ?? document.body).append(place);
  place.textContent = message;
  clearTimeout(fading);
  fading = setTimeout(() => (place.textContent = ""), 7000);
}

// Show that a button is at work, and ignore it meanwhile.
export async function whileBusy(button, work, onRefusal = (refusal) => toast(refusal.message)) {
  if (button.hasAttribute("aria-busy")) return;
  button.setAttribute("aria-busy", "true");
  try {
    await work();
  } catch (refusal) {
    onRefusal(refusal);
  } finally {
    button.removeAttribute("aria-busy");
  }
}

export function clockTime(moment) {
  const now = new Date();
  const day = moment.toDateString() === now.toDateString() ? {} : { day: "numeric", month: "short" };
  const year = moment.getFullYear() === now.getFullYear() ? {} : { year: "numeric" };
  return moment.toLocaleString([], { ...year, ...day, hour: "numeric", minute: "2-digit" });
}

function age(moment) {
  const minutes = Math.floor((Date.now() - moment) / 60_000);
  if (minutes < 1) return "";
  return `(${minutes < 60 ? `${minutes} min` : minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / 1440)} days`} so far)`;
}

export function localTimes(within = document) {
  for (const time of within.querySelectorAll("time")) {
    const moment = new Date(time.dateTime);
    time.textContent = "age" in time.dataset ? age(moment) : (time.dataset.prefix ?? "") + clockTime(moment);
  }
  return within;
}

// Make a text box as high as its text, up to its greatest height.
export function grow(box) {
  const scrolled = box.closest(".fields");
  const top = scrolled?.scrollTop;
  box.style.height = "auto";
  if (box.scrollHeight) box.style.height = `${box.scrollHeight + box.offsetHeight - box.clientHeight}px`;
  if (scrolled) scrolled.scrollTop = top;
}

async function copy(button) {
  const source = button.parentElement.querySelector("input, textarea");
  source.select();
  // Over plain http there is no navigator.clipboard.
  const isCopied = await (navigator.clipboard?.writeText(source.value) ?? Promise.reject()).then(
    () => true,
    () => document.execCommand("copy"),
  );
  button.textContent = isCopied ? "Copied" : "Copy the selected text";
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  remember("theme", (root.dataset.theme = isDark ? "light" : "dark"));
}

// Once it is shown, a spoiler is ordinary text.
function reveal(target) {
  if (!target.matches?.(".spoiler[role]")) return;
  for (const name of ["role", "aria-label"]) target.removeAttribute(name);
  target.tabIndex = -1;
}

export const argsOf = (button) => JSON.parse(button.dataset.args ?? "{}");

const BUTTONS = {
  "data-send": (button) => whileBusy(button, () => command(button.dataset.send, argsOf(button))),
  "data-close": (button) => button.closest("dialog").close(),
  "data-copy": copy,
  "data-print": () => print(),
  "data-theme-switch": switchTheme,
  "data-leave": (button) => confirm("Sign out of this table in this browser? You will need your link to come back.") &&
    whileBusy(button, async () => location.assign((await post(`${tablePath}/leave`)).go)),
};

// Handle every button that has an attribute, now or later.
export function onPress(attribute, handler) {
  BUTTONS[attribute] = handler;
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(target) || button) menu.open = false;
  }
  reveal(target);
  for (const [attribute, handler] of Object.entries(BUTTONS)) if (button?.hasAttribute(attribute)) handler(button);
});

// A dialog itself is hit only outside its contents. Not on click, which also ends a selection that strays outside.
document.addEventListener("pointerdown", ({ target }) => target.matches("#palette, #chart-room, #overlay") && target.close());

// While an input method is composing, every key is its own. Safari ends the composing first, and tells only by the code.
addEventListener("keydown", (event) => (event.isComposing || event.keyCode === 229) && event.stopPropagation(), true);

document.addEventListener("keydown", (event) => {
  const menu = event.target.closest?.("details.menu[open]");
  if (event.key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.target.closest("form")?.requestSubmit();
  } else if (["Enter", " "].includes(event.key) && event.target.matches?.(".spoiler[role]")) {
    event.preventDefault();
    reveal(event.target);
  }
});

// Some lists act as soon as their value changes. A key that would change a closed one opens it instead.
document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (!target.matches?.("select[data-count], select[data-rung], #switch") || !target.showPicker) return;
  if (event.ctrlKey || event.metaKey || event.altKey || !/^(Arrow.+|Page.+|Home|End|[\p{L}\p{N}])$/u.test(key)) return;
  event.preventDefault();
  target.showPicker();
});

document.addEventListener("input", ({ target }) => target.matches("textarea") && grow(target));
document.addEventListener("toggle", ({ target }) => target.querySelectorAll("textarea").forEach(grow), true);
localTimes();

// A portrait or a backdrop that has been deleted gives way to what lies under it.
const hideIfBroken = (image) => image.matches?.("img[src][alt='']") && image.complete && !image.naturalWidth && (image.style.display = "none");
document.addEventListener("error", ({ target }) => hideIfBroken(target), true);
document.addEventListener("load", ({ target }) => target.matches?.("img") && (target.style.display = ""), true);
document.querySelectorAll("img:not([loading])").forEach(hideIfBroken);
