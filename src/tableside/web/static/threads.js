// The list of threads: what is unread in each, where there are drafts, and on a phone, the button that opens it.
import { byId } from "./common.js";
import { threadsWithDrafts } from "./drafts.js";
import { tablePath, thread } from "./server.js";

const list = byId("threads");
const button = byId("thread-switch");
const MOST = 99;
let unread = JSON.parse(byId("table").dataset.unread);

// The title of the thread that this page is on, and whether it is open to all.
export function thisThread() {
  const row = byId(`thread-${thread}`);
  return { title: row.querySelector("bdi").textContent, isPublic: !("private" in row.dataset) };
}

// The seats that read this thread now, besides the GM. It is null if everyone does.
export const readersHere = () => byId(`thread-${thread}`).dataset.private?.split(" ").filter(Boolean) ?? null;

export const goTo = (id) => location.assign(`${tablePath}?thread=${id}`);

function setBadge(badge, news, { isNarrow = false } = {}) {
  const count = news.reduce((sum, one) => sum + one.count, 0);
  const isMentioned = news.some((one) => one.is_mentioned);
  const said = Object.assign(document.createElement("span"), { className: "unseen", textContent: ` unread${isMentioned ? ", and you are mentioned" : ""}` });
  const narrow = isMentioned ? "@" : Math.min(count, MOST);
  badge.replaceChildren(isNarrow ? narrow : `${isMentioned ? "@ " : ""}${count > MOST ? `${MOST}+` : count}`, said);
  badge.hidden = !count;
}

// Give it the counts by thread if there are new ones, or else nothing.
export function showUnread(counts) {
  unread = counts ?? unread;
  const drafts = threadsWithDrafts();
  for (const row of list.querySelectorAll("[data-thread]")) {
    const id = row.dataset.thread;
    setBadge(row.querySelector(".badge"), unread[id] ? [unread[id]] : []);
    row.classList.toggle("has-draft", id !== thread && drafts.includes(id));
    // A closed thread stays on the list until its last posts have been read.
    row.classList.toggle("has-news", id in unread);
  }
  setBadge(button.querySelector(".badge"), Object.values(unread), { isNarrow: true });
}

const setOpen = (isOpen) => button.setAttribute("aria-expanded", isOpen);

document.addEventListener("click", ({ target }) => {
  if (button.contains(target)) setOpen(button.getAttribute("aria-expanded") === "false");
  else if (!list.contains(target) || target.closest("button")) setOpen(false);
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || button.getAttribute("aria-expanded") === "false") return;
  setOpen(false);
  button.focus();
});

document.addEventListener("redrawn", () => showUnread());
showUnread();
