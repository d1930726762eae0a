// Writing a post.
import { byId, grow, whileBusy } from "./common.js";
import { POST, postDraft, setPostText } from "./drafts.js";
import { remember } from "./memory.js";
import { parse } from "./morph.js";
import { command, newId, post, tablePath } from "./server.js";

const form = byId("composer");
const GONE = "Someone who has gone";

function start() {
  const { text } = form.elements;
  const preview = byId("draft-preview");
  const previewButton = form.querySelector("[data-preview]");
  const sendButton = form.querySelector("[type=submit]");
  const problem = form.querySelector(".problem");
  let timer;
  let isCutOff = false;

  // A voice or a reader that has left the table stays in sight until the writer chooses again. To drop it unasked would
  // put the words in another's mouth, or make a whisper public.
  function showTheGone(draft) {
    for (const old of form.querySelectorAll("[data-gone]")) old.remove();
    const isOffered = (selector, value) => [...form.querySelectorAll(selector)].some((one) => one.value === value);
    if (draft.text && draft.voice && !isOffered("option", draft.voice)) {
      const option = new Option(GONE, draft.voice);
      option.dataset.gone = "Whoever this was to be said by has gone. Choose another voice.";
      form.elements.character.append(option);
    }
    for (const value of draft.to.filter((seat) => !isOffered("[name=to]", seat))) {
      const label = Object.assign(document.createElement("label"), { className: "flag" });
      label.append(Object.assign(document.createElement("input"), { type: "checkbox", name: "to", value }), ` ${GONE}`);
      label.dataset.gone = "Someone that this whisper is for has left the table. Untick them under “To”, and check who will read it.";
      form.querySelector("#whisper small").after(label);
    }
  }

  function restore() {
    const draft = postDraft();
    if (text.value !== draft.text) {
      text.value = draft.text;
      grow(text);
    }
    showTheGone(draft);
    const voices = form.elements.character;
    voices.selectedIndex = Math.max(0, [...voices.options].findIndex((option) => option.value === draft.voice));
    const faces = [...form.querySelectorAll("[data-voice]")];
    const speaker = faces.find((one) => one.dataset.voice === voices.value) ?? faces[0];
    for (const face of faces) face.hidden = face !== speaker;
    byId("voice-name").textContent = voices.selectedOptions[0].text;
    for (const box of form.querySelectorAll("[name=to]")) box.checked = draft.to.includes(box.value);
    form.classList.toggle("has-words", Boolean(draft.text));
    form.classList.toggle("whispered", draft.to.length > 0);
    sendButton.setAttribute("aria-label", (sendButton.title = draft.to.length ? "Send whisper" : "Post"));
    const names = [...form.querySelectorAll("[name=to]:checked")].map((box) => box.parentElement.textContent.trim());
    form.querySelector("#whisper summary").textContent = `To ${names.join(", ") || "all"}`;
  }

  async function drawPreview() {
    if (!preview.hidden) preview.replaceChildren(parse(await post(`${tablePath}/markdown`, { text: text.value }).catch(() => "")));
  }

  function showPreview(isShown) {
    preview.hidden = !isShown;
    previewButton.setAttribute("aria-pressed", isShown);
    return drawPreview();
  }

  form.addEventListener("input", ({ target }) => {
    const draft = postDraft();
    if (!draft.text) {
      draft.id = newId();
      // A voice is kept from one post to the next, but one that has gone in between does not hold up the next.
      if (draft.voice !== form.elements.character.value) draft.voice = null;
    }
    draft.text = text.value;
    if (["character", "to"].includes(target.name)) problem.textContent = "";
    if (target.name === "character") draft.voice = target.value;
    if (target.name === "to") draft.to = [...form.querySelectorAll("[name=to]:checked")].map((box) => box.value);
    remember(POST, draft);
    restore();
    clearTimeout(timer);
    timer = setTimeout(drawPreview, 400);
  });

  async function send() {
    const gone = form.querySelector("[data-gone]");
    if (gone) throw new Error(gone.dataset.gone);
    const sent = postDraft();
    const voice = form.elements.character.value;
    const args = { text: sent.text, ...(voice === "ooc" ? { ooc: true } : { character: voice }) };
    await command("post", sent.to.length ? { ...args, to: sent.to } : args, sent.id);
    // Whatever was typed while it was on its way is the start of the next post.
    const draft = postDraft();
    const rest = draft.text.startsWith(sent.text) ? draft.text.slice(sent.text.length) : draft.text;
    remember(POST, { text: rest, voice: draft.voice, to: rest ? draft.to : [], id: newId() });
    problem.textContent = "";
    if (form.contains(document.activeElement)) text.focus();
    restore();
    showPreview(false);
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    whileBusy(sendButton, send, (refusal) => {
      if (refusal.field === "request_id") remember(POST, { ...postDraft(), id: newId() });
      problem.textContent = refusal.message;
      isCutOff = refusal.status === 0;
    });
  });

  previewButton.addEventListener("click", () => whileBusy(previewButton, () => showPreview(preview.hidden)));
  document.addEventListener("redrawn", restore);
  document.addEventListener("reconnected", () => {
    if (isCutOff && problem.textContent) problem.textContent = "The table is back. Send it again: it will not be posted twice.";
  });
  addEventListener("storage", ({ key }) => key === POST && restore());
  addEventListener("resize", () => grow(text));
  // On a slow line, someone can start to write before this script has come.
  if (text.value) setPostText([postDraft().text, text.value].filter(Boolean).join("\n\n"));
  restore();
  grow(text);
}

if (form) start();
