// The list of linked devices.

import { onPress, whileBusy } from "./common.js";
import { postToEach } from "./new_code.js";
import { notice } from "./notice.js";

/** @param {string | undefined} device Its id. */
async function remove(device) {
  const tables = JSON.parse(document.getElementById("devices")?.dataset.tables ?? "[]");
  const { failures } = await postToEach(tables, "devices/remove", { device });
  if (failures.length) throw new Error(`It may still open ${failures.length} of your tables. ${failures[0].message}`);
  location.reload();
}

onPress("data-remove-device", (/** @type {HTMLElement} */ button) => {
  const { name, removeDevice } = button.dataset;
  const question =
    `Remove “${name}”? It will no longer open your tables, nor will any other device that was linked from it. ` +
    "Its feed stops, and any email address or Discord settings that were entered on it are deleted. " +
    "Any table where you are the GM gets a new invitation.";
  if (confirm(question)) whileBusy(button, () => remove(removeDevice));
});
// The code may have been used meanwhile.
notice.addEventListener("close", () => location.reload());
