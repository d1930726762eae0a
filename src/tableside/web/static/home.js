import "./common.js";
import { recall, remember } from "./memory.js";
import { get, post } from "./server.js";

const password = () => document.getElementById("password")?.value ?? "";

async function start(card, name, example) {
  if (card.inert) return;
  card.inert = true;
  try {
    location.assign((await post("/tables", { game: card.dataset.game, name, example, password: password() })).go);
  } catch (refusal) {
    card.querySelector(".problem").textContent = refusal.message;
  } finally {
    card.inert = false;
  }
}

for (const card of document.querySelectorAll(".game")) {
  card.style.setProperty("--hue", card.dataset.hue);
  card.querySelector("[data-example]")?.addEventListener("click", ({ target }) => start(card, target.dataset.example, true));
  card.querySelector("details").addEventListener("toggle", ({ target }) => target.open && target.querySelector("input").focus());
  card.querySelector("form").addEventListener("submit", (event) => {
    event.preventDefault();
    start(card, event.target.elements.name.value, false);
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
  try {
    const { name, game, seat, count, archived } = await get(`/t/${id}/status`);
    const item = element("li");
    item.append(element("a", { href: `/t/${id}`, textContent: name, dir: "auto" }));
    if (count) item.append(element("b", { className: "badge", textContent: "Waiting on you" }));
    item.append(element("small", { textContent: `${game}, as ${seat}${archived ? ", archived" : ""}` }));
    return item;
  } catch (refusal) {
    if ([401, 404].includes(refusal.status)) remember("tables", recall("tables", []).filter((other) => other !== id));
    return null;
  }
}

const rows = (await Promise.all(recall("tables", []).map(row))).filter(Boolean);
document.querySelector("#mine ul").append(...rows);
document.getElementById("mine").hidden = !rows.length;
