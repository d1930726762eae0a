// The pages that are not live: after a command they are simply loaded again.
import { byId, grow } from "./common.js";
import "./dialogs.js";

document.addEventListener("commanded", ({ detail: { action, receipt } }) => {
  if (action === "delete_table") location.assign("/");
  else if (receipt.show) byId("notice").addEventListener("close", () => location.reload());
  // Once the form has dropped its draft.
  else setTimeout(() => location.reload());
});

document.querySelector(".copy-options")?.addEventListener("change", (event) => event.currentTarget.submit());
document.querySelectorAll("textarea").forEach(grow);
for (const deed of document.querySelectorAll(".cited .deed > details")) deed.open = true;
