// The button in a table's settings that gets a code for Discord.
import { onPress, whileBusy } from "./common.js";
import { showNotice } from "./notice.js";
import { post, tablePath } from "./server.js";

onPress("data-discord-code", (/** @type {HTMLElement} */ button) =>
  whileBusy(button, async () => showNotice(await post(`${tablePath}/discord-code`))),
);
