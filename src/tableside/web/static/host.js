// The host's page: its switches and buttons, and keeping the state of sharing up to date.
import { onPress, toast, whileBusy } from "./common.js";
import "./ios_downloads.js";
import { morph, parse } from "./morph.js";
import { get, post } from "./server.js";

const REFRESH_MS = 1000;

const panel = /** @type {HTMLElement} */ (document.getElementById("access"));
const unreachable = /** @type {HTMLElement} */ (document.getElementById("unreachable"));
const notice = /** @type {HTMLDialogElement} */ (document.getElementById("notice"));

let shown = "";
// Requests for the panel go one at a time, so that an old answer never replaces a newer one.
let queue = Promise.resolve();

/** @param {() => Promise<string>} request A request whose answer is the panel. */
function updatePanel(request) {
  const updated = queue.then(async () => {
    const html = await request();
    if (html !== shown) morph(panel, parse(html), true);
    shown = html;
  });
  queue = updated.catch(() => {});
  return updated;
}

async function keepRefreshing() {
  try {
    if (!document.hidden) await updatePanel(() => get(`/host/access${location.search}`));
    unreachable.textContent = "";
  } catch (refusal) {
    if (/** @type {{ status: number }} */ (refusal).status === 403) return location.reload();
    unreachable.textContent ||= "Tableside is not answering at this address. Check that it is still running.";
  }
  setTimeout(keepRefreshing, REFRESH_MS);
}

/**
 * Handle the buttons that have an attribute. One that also has `data-confirm` asks that question first.
 * @param {string} attribute
 * @param {(value: string) => Promise<void>} work It gets the attribute's value.
 */
function onConfirmedPress(attribute, work) {
  onPress(attribute, (/** @type {HTMLElement} */ button) => {
    if (button.dataset.confirm && !confirm(button.dataset.confirm)) return;
    whileBusy(button, () => work(button.getAttribute(attribute) ?? ""));
  });
}

onConfirmedPress("data-share", async (service) => {
  await updatePanel(() => post(`/host/sharing${location.search}`, { service }));
  // The button that had the focus has gone.
  document.getElementById("sharing-status")?.focus();
});

onConfirmedPress("data-gm-link", async (table) => {
  notice.replaceChildren(parse(await post(`/host/tables/${table}/gm-link`)));
  notice.setAttribute("aria-label", "The GM’s new link");
  notice.showModal();
});

onConfirmedPress("data-sign-out", async () => {
  await post("/host/sign-out");
  location.assign("/");
});

onConfirmedPress("data-restart-bot", () => updatePanel(() => post(`/host/discord/try-again${location.search}`)));

onConfirmedPress("data-remove-bot", () => saveToken(""));

/** @param {string} token */
function saveToken(token) {
  return updatePanel(() => post(`/host/discord/token${location.search}`, { token }));
}

panel.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  const problem = /** @type {HTMLElement} */ (form.querySelector(".problem"));
  problem.textContent = "";
  saveToken(String(new FormData(form).get("token"))).then(
    () => form.reset(),
    (refusal) => {
      problem.textContent = refusal.message;
    },
  );
});

panel.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement && target.id === "home-switch")) return;
  const on = target.checked;
  updatePanel(() => post(`/host/home-network${location.search}`, { on })).catch((refusal) => {
    target.checked = !on;
    toast(refusal.message);
  });
});

keepRefreshing();
