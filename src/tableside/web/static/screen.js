// The shared screen: it only follows the table.
import { byId, onPress } from "./common.js";
import { listen } from "./connection.js";
import { tumble } from "./dice.js";
import { morph, parse } from "./morph.js";
import { get, tablePath } from "./server.js";

const stage = byId("stage");
let seq = Number(stage.dataset.seq);
let queue = Promise.resolve();

async function refresh(latest) {
  if (latest <= seq) return;
  morph(stage, parse(await get(`${tablePath}/screen/stage`)));
  tumble(stage);
  if (latest < Infinity) seq = latest;
}

function catchUp(latest = Infinity) {
  queue = queue
    .then(() => refresh(latest))
    .catch((refusal) => ([401, 404].includes(refusal.status) ? location.reload() : latest < Infinity && setTimeout(catchUp, 3000, latest)));
  return queue;
}

// Nobody touches a television, so it would go dark. Over plain http there is no wake lock.
const stayAwake = () => navigator.wakeLock?.request().catch(() => {});

onPress("data-fullscreen", () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen?.()));
document.addEventListener("visibilitychange", stayAwake);
stayAwake();
tumble(stage, { quietly: true });
listen(catchUp);
