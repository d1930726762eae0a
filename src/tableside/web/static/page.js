// The pages around a table: after a command they are simply loaded again.
import { byId, grow, localTimes, toast } from "./common.js";
import "./dialogs.js";
import "./discord.js";
import "./ios_downloads.js";
import { GONE, isGone, placeAfter, showChances } from "./leaves.js";
import { Connection } from "./live.js";
import { morph, parse } from "./morph.js";
import "./people.js";
import "./push.js";
import { get, tablePath } from "./server.js";

document.addEventListener("commanded", ({ detail: { action, args, receipt } }) => {
  if (receipt.result) return toast(receipt.result);
  const place = { delete_table: "/", open_prepared: `${tablePath}?thread=${args.beside ? `t${receipt.seq}` : (args.thread ?? "")}` }[action] ?? placeAfter(action, args, document);
  if (receipt.show) byId("notice").addEventListener("close", () => location.reload());
  // Once the form has dropped its draft.
  else setTimeout(() => (place ? location.assign(place) : location.reload()));
});
// A refusal stays to be read.
document.querySelector("main").addEventListener("uploaded", ({ detail: isWhole }) => setTimeout(() => location.reload(), isWhole ? 0 : 7000));
showChances(document);

function showGone() {
  document.querySelector("main").replaceChildren(Object.assign(document.createElement("p"), { textContent: GONE }));
  for (const heading of document.querySelectorAll(".masthead h1")) heading.textContent = "Not found";
  document.title = "Tableside";
}

// A page, a picture or a sheet in a tab of its own follows the table, so that it goes when it is hidden or deleted.
async function showAfresh() {
  try {
    morph(document.querySelector("main"), localTimes(parse(await get(location.href))).querySelector("main"));
  } catch (refusal) {
    if (!isGone(refusal)) return;
    showGone();
  }
  document.dispatchEvent(new Event("refreshed"));
}

let soon;
function showSoon() {
  soon ??= setTimeout(() => {
    soon = null;
    showAfresh();
  }, 1500);
}

document.addEventListener("reconnected", showSoon);

let revision = 0;
function show(update) {
  if (update.revision !== revision) showSoon();
  revision = update.revision;
}
if (byId("connection")) new Connection({ path: `${tablePath}/changes`, shown: () => ({ revision }), show, reload: showGone }).start();

document.querySelector(".copy-options")?.addEventListener("change", (event) => event.currentTarget.submit());
document.querySelectorAll("textarea").forEach(grow);
for (const deed of document.querySelectorAll(".cited .deed > details")) deed.open = true;
