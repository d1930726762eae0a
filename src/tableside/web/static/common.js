// What works on every page: buttons that open forms, menus, copying, times and the theme.

import { open } from "./forms.js";
import { remember } from "./memory.js";
import { command, post, tablePath } from "./server.js";

let fading;

export function toast(message) {
  const place = document.getElementById("toast");
  place.textContent = message;
  clearTimeout(fading);
  fading = setTimeout(() => (place.textContent = ""), 6000);
}

export async function whileBusy(button, work) {
  if (button.hasAttribute("aria-busy")) return;
  button.setAttribute("aria-busy", "true");
  try {
    await work();
  } catch (refusal) {
    document.querySelector("dialog#list[open]")?.close();
    toast(refusal.message);
  } finally {
    button.removeAttribute("aria-busy");
  }
}

export function localTimes(within = document) {
  for (const time of within.querySelectorAll("time")) {
    const moment = new Date(time.dateTime);
    const now = new Date();
    const day = moment.toDateString() === now.toDateString() ? {} : { day: "numeric", month: "short" };
    const year = moment.getFullYear() === now.getFullYear() ? {} : { year: "numeric" };
    time.textContent = (time.dataset.prefix ?? "") + moment.toLocaleString([], { ...year, ...day, hour: "numeric", minute: "2-digit" });
  }
  return within;
}

async function copy(button) {
  const source = button.parentElement.querySelector("input, textarea");
  source.select();
  // Over plain http there is no navigator.clipboard.
  const isCopied = await (navigator.clipboard?.writeText(source.value) ?? Promise.reject()).then(
    () => true,
    () => document.execCommand("copy"),
  );
  button.textContent = isCopied ? "Copied" : "Copy it by hand";
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  remember("theme", (root.dataset.theme = isDark ? "light" : "dark"));
}

const argsOf = (button) => JSON.parse(button.dataset.args ?? "{}");

const BUTTONS = {
  "data-action": (button) => whileBusy(button, () => open(button.dataset.action, argsOf(button))),
  "data-send": (button) => whileBusy(button, () => command(button, button.dataset.send, argsOf(button))),
  "data-close": (button) => button.closest("dialog").close(),
  "data-copy": copy,
  "data-print": () => print(),
  "data-theme-switch": switchTheme,
  "data-leave": (button) => confirm("You will need your own link to come back. Forget this table here?") &&
    whileBusy(button, async () => location.assign((await post(`${tablePath}/leave`)).go)),
};

export function onPress(attribute, handler) {
  BUTTONS[attribute] = handler;
}

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(target) || target.closest("button")) menu.open = false;
  }
  const button = target.closest("button, [role=button]");
  for (const [attribute, handler] of Object.entries(BUTTONS)) if (button?.hasAttribute(attribute)) handler(button);
});

document.addEventListener("keydown", (event) => {
  const menu = event.target.closest?.("details.menu[open]");
  if (event.key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  } else if (["Enter", " "].includes(event.key) && event.target.matches("g[role=button]")) {
    event.preventDefault();
    event.target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.target.closest("form")?.requestSubmit();
  }
});

localTimes();
