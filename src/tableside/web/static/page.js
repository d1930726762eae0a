// The pages that are not live: after a command they are simply loaded again.

import "./common.js";

document.addEventListener("commanded", ({ detail: { action, receipt } }) => {
  if (action === "delete_table") location.assign("/");
  else if (receipt.show) document.getElementById("dialog").addEventListener("close", () => location.reload());
  else location.reload();
});

document.querySelector(".copy-options")?.addEventListener("change", (event) => event.currentTarget.submit());
