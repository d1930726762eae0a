// The button in a table's settings that gets a code for Discord.
import { onPress } from "./common.js";
import { tell } from "./dialogs.js";
import { post, tablePath } from "./server.js";

onPress("data-discord-code", () => tell(post(`${tablePath}/discord-code`)));
