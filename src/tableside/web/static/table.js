// The table's page: keeping each region up to date, and moving between them on a phone.
import { follow, lowerForSummary } from "./asking.js";
import { refreshBadge } from "./badge.js";
import { byId, isWide, localTimes, onPress, toast, whileBusy } from "./common.js";
import { setWritable } from "./composer.js";
import { postDraft } from "./drafts.js";
import "./dialogs.js";
import { addLayer, leave } from "./history.js";
import { isIdle } from "./idle.js";
import "./ios_downloads.js";
import { Connection } from "./live.js";
import "./map.js";
import { recall, remember } from "./memory.js";
import { morph, parse } from "./morph.js";
import { goTo, reload, startNavigation } from "./navigation.js";
import { visit } from "./overlay.js";
import { filter, openPalette, palette } from "./palette.js";
import "./people.js";
import { presenceShown, showPresence } from "./presence.js";
import "./push.js";
import { arrive, beginReading, comeBack, isBehind, saveReadMark } from "./reading.js";
import { remindToSaveLink } from "./save_link.js";
import { get, post, setThread, tablePath, thread } from "./server.js";
import { isAtEnd, offerRerolls, place, replaceStory, toEnd } from "./story.js";
import { showUnread, thisThread } from "./threads.js";

const table = byId("table");
const title = document.title.replace(/^\(\d+\) /, "");
let status = JSON.parse(table.dataset.status);
let seq = Number(table.dataset.seq);
let revision = Number(table.dataset.revision);
// Our own entries that were told in other threads, each with its thread's id.
const went = {};
// What came of each of our own answers, by its entry's number.
const results = {};
let sheet = "";
let shownCount = status.count;

function showCount(count) {
  if (count !== shownCount) refreshBadge();
  shownCount = count;
  document.title = count ? `(${count}) ${title}` : title;
  Object.assign(byId("count"), { textContent: count, title: "Waiting on you", hidden: !count });
}

function showTab(name) {
  table.dataset.tab = name;
  for (const tab of document.querySelectorAll("#tabs button")) tab.setAttribute("aria-pressed", tab.dataset.tab === name);
}

function offerUndo(undo) {
  for (const button of document.querySelectorAll("[data-undo]")) {
    Object.assign(button, { hidden: !undo, title: undo?.label ?? "" });
    button.dataset.args = JSON.stringify(undo?.args ?? {});
  }
}

function showStatus() {
  offerUndo(status.takebacks.undo);
  offerRerolls(status.takebacks.rerolls, status.takebacks.own_rerolls);
  showCount(status.count);
}

// Nobody has asked for this, so a failure is not shown. It is tried again on the next visit.
function reportZone() {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (zone && "zone" in table.dataset && zone !== table.dataset.zone) post(`${tablePath}/zone`, { zone }).catch(() => {});
}

// "Playing as" also depends on this browser's cookies, so it is read from a fresh copy of the page.
async function refreshSeats() {
  morph(byId("seats"), parse(await get(tablePath)).querySelector("#seats"), true);
}

const isFree = () => !postDraft().text && !postDraft().images.length && !document.querySelector("dialog[open]");

async function refresh(news) {
  const hadFocus = document.activeElement;
  const isNew = news.seq > seq;
  const hasChanged = news.revision > revision;
  const wasHome = status.home === thread;
  const wasWritable = status.writable.includes(thread);
  if (news.status.digests.seats !== status.digests.seats) refreshSeats().catch(() => {});
  ({ seq, revision, status } = news);
  // A player goes where their character is sent, unless they are writing. They leave a private thread only once it
  // is closed to them, since they may be about to write there.
  const hasClosed = wasWritable && !status.writable.includes(thread);
  if ((hasClosed || (wasHome && thisThread().isPublic)) && status.home && status.home !== thread && isFree()) goTo(status.home, isFree);
  Object.assign(went, news.went);
  Object.assign(results, news.results);
  setWritable(status.writable);
  for (const [id, html] of Object.entries(news.regions)) {
    if (byId(id)) morph(byId(id), localTimes(parse(html)));
  }
  if (status.digests.actions) filter();
  showStatus();
  arrive(place(news.cards), seq);
  // Someone at a keyboard whose button has just gone is put back where play goes on.
  if (!hadFocus.isConnected || hadFocus.hidden) (byId(hadFocus.id) ?? byId("dock")).focus({ preventScroll: true });
  showUnread(news.unread);
  document.dispatchEvent(new Event("redrawn"));
  if (hasChanged) document.dispatchEvent(new Event("refreshed"));
  const asked = (await follow(status.questions)).map((one) => `${one.whose}: ${one.title}`);
  if (isNew) byId("announcer").textContent = [...news.announce, ...asked].join(". ");
}

// Show another thread, from the `#table` of its page. Returns false if that page has another frame, as after an upgrade.
function showThread(fresh) {
  const freshStatus = JSON.parse(fresh.dataset.status);
  if (freshStatus.digests.frame !== status.digests.frame) return false;
  // Focus leaves the post box first, so that words which were meant for one thread are not typed on into another.
  document.activeElement.blur();
  saveReadMark();
  setThread(fresh.dataset.thread);
  [seq, revision, status, sheet] = [Number(fresh.dataset.seq), Number(fresh.dataset.revision), freshStatus, ""];
  connection.catchUp();
  setWritable(status.writable);
  localTimes(fresh);
  for (const id of Object.keys(status.digests)) {
    const region = fresh.getRootNode().getElementById(id);
    if (region) morph(byId(id), region);
  }
  showTab("story");
  showUnread(JSON.parse(fresh.dataset.unread));
  for (const name of ["threadchanged", "redrawn"]) document.dispatchEvent(new Event(name));
  replaceStory(fresh.querySelector("#story"));
  showStatus();
  beginReading(fresh);
  const { title, isPublic } = thisThread();
  byId("announcer").textContent = `Now in ${title}${isPublic ? "" : ", which is private"}`;
  // After the layers have closed, since each puts the focus back where it was.
  queueMicrotask(() => byId("heading").focus());
  return true;
}

const connection = new Connection({
  path: `${tablePath}/live`,
  // The server sends only the regions whose digests we do not hold, and the list of actions only while it is wanted.
  shown: () => ({ after: seq, revision, sheet, actions: palette.open, held: Object.values(status.digests).join("."), presence: presenceShown(), idle: isIdle() }),
  show: refresh,
  showPresence,
  reload,
});
const catchUp = () => connection.catchUp();

async function findAnything(byKey = false) {
  openPalette(byKey);
  await catchUp();
  if (!byId("actions").children.length) byId("actions").textContent = "The table cannot be reached. Try again in a moment.";
}

function switchTab(name) {
  showTab(name);
  comeBack();
}

onPress("data-tab", (button) => switchTab(button.dataset.tab));
onPress("data-palette", (button) => whileBusy(button, findAnything));
onPress("data-forecast", (button) => whileBusy(button, () => visit(`${tablePath}/forecast?thread=${thread}`)));
onPress("data-sheet", (button) =>
  whileBusy(button, async () => {
    sheet = button.dataset.sheet;
    await catchUp();
    palette.close();
    showTab("sheet");
    byId("sheet_pane").scrollTop = 0;
    byId("sheet_pane").focus();
  }),
);

// Changing seats loads the page again, and the focus returns to the list of seats.
const JUST_SWITCHED = `switched ${tablePath}`;
byId("seats").addEventListener("change", ({ target }) =>
  whileBusy(target, async () => {
    const { go } = await post(`${tablePath}/switch`, { seat: target.value }).catch((refusal) => {
      target.value = document.body.dataset.seat;
      throw refusal;
    });
    remember(JUST_SWITCHED, true);
    leave(go);
  }),
);
if (recall(JUST_SWITCHED)) byId("switch")?.focus();
remember(JUST_SWITCHED, null);

document.addEventListener("keydown", (event) => {
  // Focus stays for a moment in a dialog that has just closed.
  const isBusy = event.target.closest("input, textarea, dialog") && !event.target.closest("dialog:not([open])");
  if (event.key !== "/" || event.ctrlKey || event.metaKey || isBusy) return;
  event.preventDefault();
  findAnything(true);
});

document.addEventListener("commanded", async ({ detail: { action, receipt, hasLeft } }) => {
  if (["react", "describe_image"].includes(action)) return catchUp();
  const story = byId("story");
  const rolls = story.querySelectorAll("[data-roll]").length;
  await connection.expect(() => seq >= receipt.seq);
  if (hasLeft()) return;
  const elsewhere = went[receipt.seq] ?? went[receipt.seq + 1];
  if (elsewhere) return goTo(elsewhere);
  // Someone who answers while they are catching up keeps their place.
  if (action === "answer" && !isAtEnd() && isBehind(receipt.seq)) return toast(`${results[receipt.seq] ?? ""} Your answer is at the end of the story.`);
  // On a phone, dice are on another tab than the sheet or the foe that was tapped.
  if (action === "open_prepared" || story.querySelectorAll("[data-roll]").length > rolls || story.querySelector(`[data-place="${receipt.seq}"] [data-roll]`)) {
    byId("chart-room").close();
    showTab("story");
    comeBack({ quietly: true });
  }
  toEnd();
});

document.addEventListener("visibilitychange", () => document.hidden || catchUp().then(() => comeBack()).then((hasMissed) => hasMissed && lowerForSummary(status.questions)));
setInterval(() => localTimes(byId("prompts")), 30_000);
palette.addEventListener("close", catchUp);
for (const name of ["idlebegan", "idleended"]) document.addEventListener(name, catchUp);
for (const dialog of document.querySelectorAll("dialog")) addLayer({ isOpen: () => dialog.open, close: () => dialog.close() });
addLayer({ isOpen: () => byId("menu").open, close: () => (byId("menu").open = false) });
addLayer({ isOpen: () => !isWide() && table.dataset.tab !== "story", close: () => switchTab("story") });
startNavigation(showThread);
remindToSaveLink();
reportZone();
showStatus();
lowerForSummary(status.questions);
follow(status.questions).finally(() => connection.start());
