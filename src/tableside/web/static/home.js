import { byId, whileBusy } from "./common.js";
import { recall } from "./memory.js";
import { get, post } from "./server.js";

const password = () => document.getElementById("password")?.value ?? "";

function start(button, name, example) {
  const card = button.closest(".game");
  const create = async () => location.assign((await post("/tables", { game: card.dataset.game, name, example, password: password() })).go);
  whileBusy(button, create, (refusal) => (card.querySelector(".problem").textContent = refusal.message));
}

for (const card of document.querySelectorAll(".game")) {
  card.style.setProperty("--hue", card.dataset.hue);
  card.querySelector("[data-example]")?.addEventListener("click", ({ target }) => start(target, target.dataset.example, true));
  card.querySelector("details").addEventListener("toggle", ({ target }) => target.open && target.querySelector("input").focus());
  card.querySelector("form").addEventListener("submit", (event) => {
    event.preventDefault();
    start(event.target.querySelector("button"), event.target.elements.name.value, false);
  });
}

// By XMLHttpRequest, since fetch cannot tell how far an upload has come.
document.querySelector("#import input").addEventListener("change", ({ target }) => {
  const progress = document.querySelector("#import progress");
  const request = new XMLHttpRequest();
  request.open("POST", "/import");
  request.responseType = "json";
  request.setRequestHeader("X-Tableside", "page");
  request.setRequestHeader("X-Password", encodeURIComponent(password()));
  request.upload.onprogress = ({ loaded, total }) => (loaded < total ? (progress.value = loaded / total) : progress.removeAttribute("value"));
  request.onloadend = () => {
    progress.hidden = true;
    target.value = "";
    if (request.response?.go) location.assign(request.response.go);
    else document.querySelector("#import .problem").textContent = request.response?.detail ?? "The upload did not get through.";
  };
  progress.hidden = false;
  request.send(target.files[0]);
});

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

async function row(id) {
  const { name, game, backdrop, seat, count, archived } = await get(`/t/${id}/status`);
  const link = element("a", { href: `/t/${id}`, className: "scenery" });
  link.dataset.backdrop = backdrop;
  link.append(element("b", { textContent: name, dir: "auto" }), element("small", { textContent: `${game}, as ${seat}${archived ? ", archived" : ""}` }));
  if (count) link.append(element("span", { className: "badge", textContent: "Waiting on you" }));
  const item = element("li");
  item.append(link);
  return item;
}

// A browser that last came before the list was a cookie has it in its own storage.
const ids = new Set([...JSON.parse(byId("mine").dataset.tables), ...recall("tables", [])]);
const rows = (await Promise.all([...ids].map((id) => row(id).catch(() => null)))).filter(Boolean);
byId("mine").querySelector("ul").append(...rows);
byId("mine").hidden = !rows.length;
