// The pages that are not live: after a command they are simply loaded again.
import { byId, grow } from "./common.js";
import "./dialogs.js";
import { placeAfter, showChances } from "./leaves.js";
import { tablePath } from "./server.js";

document.addEventListener("commanded", ({ detail: { action, args, receipt } }) => {
  const place = { delete_table: "/", open_prepared: `${tablePath}?thread=${args.beside ? `t${receipt.seq}` : (args.thread ?? "")}` }[action] ?? placeAfter(action, args, document);
  if (receipt.show) byId("notice").addEventListener("close", () => location.reload());
  // Once the form has dropped its draft.
  else setTimeout(() => (place ? location.assign(place) : location.reload()));
});
// A refusal stays to be read.
document.querySelector("main").addEventListener("uploaded", ({ detail: isWhole }) => setTimeout(() => location.reload(), isWhole ? 0 : 7000));
showChances(document);

document.querySelector(".copy-options")?.addEventListener("change", (event) => event.currentTarget.submit());
document.querySelectorAll("textarea").forEach(grow);
for (const deed of document.querySelectorAll(".cited .deed > details")) deed.open = true;
