// Redeeming the key in a link.

import { whileBusy } from "./common.js";
import { post } from "./server.js";

const page = document.getElementById("threshold");
const path = `/t/${page.dataset.id}`;
// Mail clients send no fragment, so the link behind their own button has its key in the query.
const key = page.dataset.purpose === "unsubscribe" ? new URLSearchParams(location.search).get("key") : location.hash.slice(1);

function attempt(button, work) {
  const missing = "Part of the link is missing. Copy all of it, with what follows the # or the ?.";
  return whileBusy(button, work, (refusal) => (page.querySelector(".problem").textContent = key ? refusal.message : missing));
}

addEventListener("hashchange", () => location.reload());

if (page.dataset.purpose === "enter") {
  const onward = new URLSearchParams(location.search).get("to") === "screen" ? "/screen" : "";
  attempt(page, async () => location.replace((await post(`${path}/enter`, { key })).go + onward));
} else if (page.dataset.purpose === "join") {
  const checked = attempt(page, async () => (document.querySelector("h1").textContent = (await post(`${path}/invitation`, { key })).name));
  page.querySelector("form").addEventListener("submit", async (event) => {
    event.preventDefault();
    await checked;
    attempt(page.querySelector("button"), async () => location.replace((await post(`${path}/join`, { invite: key, name: event.target.elements.name.value })).go));
  });
} else {
  for (const button of page.querySelectorAll("[data-wanted]")) {
    button.addEventListener("click", () =>
      attempt(button, async () => {
        const { say } = await post(`${path}/email`, { key, wanted: button.dataset.wanted === "true" });
        document.getElementById("outcome").textContent = say;
      }),
    );
  }
}
