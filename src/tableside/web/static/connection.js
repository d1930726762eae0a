// Staying in touch with the table. `catchUp` is called whenever there may be news.

import { tablePath } from "./server.js";

const POLL = 30_000;
let stream = null;
let retry;
let tries = 0;

export function say(message) {
  document.getElementById("connection").textContent = message;
}

export function listen(catchUp) {
  function connect() {
    clearTimeout(retry);
    stream?.close();
    // A browser allows six connections to a host, so a hidden tab gives its own back, and polls.
    if (document.hidden) {
      retry = setTimeout(() => catchUp().finally(connect), POLL);
      return;
    }
    stream = new EventSource(`${tablePath}/events`);
    stream.onmessage = ({ data }) => {
      if (tries) document.dispatchEvent(new Event("reconnected"));
      tries = 0;
      say("");
      // A change with no new entry, such as a reaction, has no number.
      catchUp(data === "stir" ? Infinity : Number(data));
    };
    // EventSource gives up for good after one bad gateway, so we reconnect ourselves.
    stream.onerror = () => {
      stream.close();
      if (tries) say("The connection is lost. Trying again…");
      retry = setTimeout(() => catchUp().finally(connect), Math.min(500 * 2 ** tries++, 5000));
    };
  }

  document.addEventListener("visibilitychange", connect);
  addEventListener("online", connect);
  connect();
}
