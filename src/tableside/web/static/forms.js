// Any action's form. The server draws it again after each change, so that its choices, cost and odds follow.
import { byId, grow, onPress, toast, whileBusy } from "./common.js";
import "./completion.js";
import { formDraft, keep, spend } from "./drafts.js";
import { recall } from "./memory.js";
import { parse, update } from "./morph.js";
import { picturesSent } from "./pictures.js";
import { command, GOT_THROUGH, get, newId, post, postOrGiveUp, tablePath } from "./server.js";
import { isOnLastStep, showStep, stepBy, stepTo } from "./steps.js";

const states = new WeakMap();
const RETRY_MS = 3000;
const SAVED_AFTER_ALL = "Your earlier version was saved after all. Your changes since then are not saved yet.";

// A form's state is its draft, and how far its drawing has come.
export const newState = (key, args) => ({ ...formDraft(key, args), version: 0, drawing: null, timer: null });

async function draw(action, args) {
  const form = parse(await postOrGiveUp(`${tablePath}/form`, { action, args })).firstElementChild;
  form.dataset.offered = [...form.querySelectorAll("[data-kind^=pick], [data-loose]")].map((one) => one.textContent).join();
  return form;
}

// Fetch a form for a state. Call `arrange` once it is on the page.
export async function fetchForm(action, state) {
  const form = await draw(action, state.chosen);
  states.set(form, state);
  state.isSecret = "secret" in form.dataset;
  state.toldIn = form.dataset.thread;
  keepStartingPoint(form);
  return form;
}

// What the form was begun from, such as a page's version, holds however long the writing takes.
function keepStartingPoint(form) {
  for (const field of form.querySelectorAll("[data-kind=fixed][data-stored]")) states.get(form).chosen[field.dataset.field] ??= valueOf(field);
}

export function arrange(form) {
  showStep(form);
  form.querySelectorAll("textarea").forEach(grow);
}

function valueOf(field) {
  const controls = [...field.querySelectorAll("[name]")];
  if (field.dataset.kind === "flag") return controls[0].checked;
  if (field.dataset.kind === "picks" && controls[0]?.type === "hidden") return JSON.parse(controls[0].value);
  if (field.dataset.kind === "picks") return controls.filter((box) => box.checked).map((box) => box.value);
  const control = controls.find((one) => one.type !== "radio" || one.checked);
  return control?.selectedOptions?.[0]?.disabled ? undefined : control?.value;
}

const fieldsOf = (form) => [...form.querySelectorAll(".field")];

// A choice that the person's own change has ruled out starts afresh. Any other that goes is shown as a problem.
function forgetRuledOut(form) {
  const state = states.get(form);
  for (const field of form.querySelectorAll("[data-kind=pick], [data-kind=picks]")) {
    const name = field.dataset.field;
    if (name in state.chosen && !field.querySelector(".problem").textContent) state.chosen[name] = valueOf(field);
  }
  state.justChanged = undefined;
}

// Go to the first control of a part that was just added. If a part was removed instead, keep the focus in sight.
function focusAdded(form, added) {
  const controls = added.flatMap((field) => [...field.querySelectorAll("input:not([type=hidden]), textarea, select, button")]);
  controls.find((one) => one.offsetParent)?.focus({ preventScroll: true });
  if (added.length || form.querySelector(".more :focus-visible")) form.querySelector(":focus")?.scrollIntoView({ block: "nearest" });
}

// Put a message in the place of a cost and odds that no longer hold. The next drawing takes it away.
function replaceStakes(form, message) {
  const stakes = form.querySelector("footer .stakes");
  if (stakes.textContent !== message) stakes.replaceChildren(Object.assign(document.createElement("div"), { className: "cost", textContent: message }));
}

function offerToSendAgain(form) {
  const place = form.querySelector("[data-delivery]");
  if (place.textContent && states.get(form).sent) place.textContent = "You are connected again. Send it again.";
}

export function redraw(form) {
  const state = states.get(form);
  const version = ++state.version;
  clearTimeout(state.timer);
  state.timer = null;
  // Typing in "Your words" makes a drawing out of date, and does not ask for another.
  const isLastAsked = () => state.drawing === drawing && !state.timer;
  const drawing = draw(form.dataset.do, { ...state.chosen, "just changed": state.justChanged }).then(
    (fresh) => {
      if (version !== state.version) return isLastAsked() ? redraw(form) : undefined;
      const had = new Set(fieldsOf(form));
      update(form, fresh, true);
      keepStartingPoint(form);
      offerToSendAgain(form);
      arrange(form);
      // A choice can call for another, which might be below the fold.
      const added = state.justChanged ? fieldsOf(form).filter((field) => !had.has(field)) : [];
      (added.find((field) => field.dataset.missing) ?? (state.isAdding ? added[0] : null))?.scrollIntoView({ block: "nearest" });
      if (state.isAdding) focusAdded(form, added);
      // Whoever unticks "Secret" has agreed to the wider audience.
      if (state.justChanged && state.isSecret && !("secret" in form.dataset)) delete state.chosen.for_readers;
      if (state.justChanged) forgetRuledOut(form);
      state.isSecret = "secret" in form.dataset;
      // Only if this is news, or two tabs would answer each other for ever.
      if (recall(state.key) && recall(state.key).isSecret !== state.isSecret) keep(state);
    },
    (refusal) => {
      // Anything but a lost connection will be said when the form is sent.
      if (refusal.isFinal !== false || refusal.status === 500 || !isLastAsked()) return;
      replaceStakes(form, "The connection is lost. This form will catch up with your changes when it is back.");
      setTimeout(() => form.isConnected && isLastAsked() && redraw(form), RETRY_MS);
    },
  );
  state.drawing = drawing;
  return drawing;
}

// The table has changed. Show the choices that there are now, and keep all that has been entered.
export async function followTable(form) {
  const state = states.get(form);
  const turn = (state.following = {});
  await state.drawing;
  const { chosen, typed, version } = state;
  const fresh = await draw(form.dataset.do, chosen).catch(() => null);
  if (!fresh || !form.isConnected || turn !== state.following || state.isSending || state.timer) return;
  if (version !== state.version) return followTable(form);
  if (fresh.dataset.offered === form.dataset.offered) return;
  const fields = fieldsOf(form);
  const twin = (part) => fresh.getRootNode().getElementById(part.id);
  // A default that has been seen must not give way to another.
  const moved = fields.find((one) => chosen[one.dataset.field] === undefined && !("stored" in one.dataset) && twin(one) && `${valueOf(twin(one))}` !== `${valueOf(one)}`);
  if (moved) {
    chosen[moved.dataset.field] = valueOf(moved) ?? "";
    return followTable(form);
  }
  const focused = document.activeElement;
  const isInUse = (field) => typed.includes(field.dataset.field) || (field.contains(focused) && !field.matches("[data-kind^=pick]"));
  const lost = fields.filter((field) => !twin(field));
  // The server's form ends at a choice that has gone, but the later fields must not vanish under someone's hands.
  if (lost.some(isInUse) || (lost.length && fresh.querySelector(".field .problem:not(:empty)"))) {
    for (const part of [...fields, ...form.querySelectorAll("[data-loose], footer .stakes")].filter(twin)) update(part, twin(part), true);
    // So that the next change to the table is followed, even if it puts everything back.
    delete form.dataset.offered;
  } else {
    // A cost or an audience that has changed must still be agreed to.
    for (const name of ["terms", "readers"]) fresh.dataset[name] = form.dataset[name];
    update(form, fresh, true);
    arrange(form);
  }
  // A choice that has gone may be scrolled out of sight.
  if (form.querySelector("[data-kind^=pick] .problem:not(:empty)")) replaceStakes(form, "One of your choices above must be made again.");
  if (focused !== document.activeElement) (focused.isConnected ? focused : (byId(focused.id) ?? form.querySelector(".send .primary:not([hidden])"))).focus({ preventScroll: true });
}

// Wait until the form shows all that has been entered.
async function settled(form) {
  const state = states.get(form);
  if (state.timer) redraw(form);
  await state.drawing;
}

function swap(form, field, chosen) {
  const had = field.querySelector("[checked]")?.value;
  const others = [...form.querySelectorAll("[data-swaps]")].filter((other) => other !== field);
  const holder = others.find((other) => valueOf(other) === valueOf(field));
  for (const other of others) chosen[other.dataset.field] = other === holder ? had : valueOf(other);
}

function changed(control) {
  const form = control.closest("form.act");
  const field = control.closest(".field");
  const state = states.get(form);
  const { chosen } = state;
  const { field: name, kind } = field.dataset;
  const fields = fieldsOf(form);
  chosen[name] = valueOf(field);
  if (state.sent) state.isAltered = true;
  state.justChanged ??= name;
  // Whoever asks for a further part of the form is taken to it.
  state.isAdding = field.matches(".more, .names");
  // The new part must open even if the form has not yet caught up with what was typed.
  if (state.isAdding && state.typed.includes(state.justChanged)) state.justChanged = name;
  // Whoever changes a field has accepted the choices above it, and no later default may take their place.
  for (const earlier of fields.slice(0, fields.indexOf(field))) {
    if (earlier.dataset.kind === "pick" && !("stored" in earlier.dataset)) chosen[earlier.dataset.field] ??= valueOf(earlier);
  }
  if ("swaps" in field.dataset) swap(form, field, chosen);
  // Edits that were made to one thing must not be carried over to another, nor choices over to another start.
  for (const later of kind === "pick" && !("stored" in field.dataset) ? fields.slice(fields.indexOf(field) + 1) : []) {
    if ("stored" in later.dataset || (field.matches(".start") && !state.typed.includes(later.dataset.field))) delete chosen[later.dataset.field];
  }
  if (["text", "prose"].includes(kind) && control.type !== "hidden" && !name.endsWith("faces") && !state.typed.includes(name)) state.typed.push(name);
  // Words are for those who would have read them when they were begun.
  if (state.typed.includes(name)) chosen.for_readers ??= JSON.parse(form.dataset.readers);
  keep(state);
  state.version++;
  clearTimeout(state.timer);
  if (control.matches("select, [type=radio], [type=checkbox], [type=hidden]")) redraw(form);
  else if (name !== "words") state.timer = setTimeout(() => redraw(form), 350);
}

// The server draws only a part of a long list, so it does the searching.
function search(box) {
  const state = states.get(box.form);
  state.chosen[`search in ${box.closest(".field").dataset.field}`] = box.value;
  clearTimeout(state.timer);
  state.timer = setTimeout(() => redraw(box.form), 250);
}

export function argsOf(form) {
  const { chosen } = states.get(form);
  const args = chosen.question ? { question: chosen.question } : {};
  args.as_previewed = form.dataset.terms;
  args.for_readers = chosen.for_readers ?? JSON.parse(form.dataset.readers);
  for (const field of fieldsOf(form)) {
    const name = field.dataset.field;
    // A stored value goes back only if it was changed, so that it cannot overwrite what happened meanwhile.
    if ("stored" in field.dataset && !(name in chosen)) continue;
    // A choice that is not made goes as an empty one. Left out, it would take a default that nobody has seen.
    args[name] = valueOf(field) ?? "";
  }
  return args;
}

function showRefusal(form, refusal) {
  for (const old of form.querySelectorAll(".problem")) old.textContent = "";
  const field = fieldsOf(form).find((one) => !one.hidden && one.dataset.field === refusal.field);
  const isAboutDelivery = (refusal.isFinal === false && states.get(form).sent) || refusal.field === "request_id";
  const place = field?.querySelector(".problem") ?? form.querySelector(isAboutDelivery ? "[data-delivery]" : "[data-loose]");
  place.textContent = refusal.field === "request_id" && form.querySelector("[data-afresh]") ? SAVED_AFTER_ALL : refusal.message;
  if (field?.closest(".page")) stepTo(form, field.closest(".page").dataset.page);
  for (const fold of form.querySelectorAll("details")) fold.open ||= fold.contains(field ?? null);
  field?.querySelector("[name]:not([type=hidden])")?.focus();
  place.scrollIntoView({ block: "nearest" });
  if (["pick", "picks"].includes(field?.dataset.kind) && valueOf(field)?.length) {
    // It was on offer when the form was drawn, so the choices are out of date.
    states.get(form).chosen[refusal.field] = valueOf(field);
    redraw(form);
  } else if (refusal.status === 409 && field) {
    // Someone else has saved other words, which the form will show.
    redraw(form);
  }
}

async function send(form, button, read = argsOf) {
  const state = states.get(form);
  if (state.isSending) return;
  state.isSending = true;
  form.querySelector("[data-delivery]").textContent = "";
  const sending = async () => {
    if (!(await picturesSent(form))) return;
    // Typing changes no cost, so one that the last drawing brings is someone else's doing, and has not been seen.
    const seen = state.timer && state.typed.includes(state.justChanged) ? { as_previewed: form.dataset.terms } : {};
    await settled(form);
    state.sent = { ...read(form), ...(read === argsOf && seen) };
    keep(state);
    const receipt = await command(form.dataset.do, state.sent, state.id);
    spend(state);
    form.dispatchEvent(new CustomEvent("sent", { bubbles: true, detail: receipt }));
  };
  await whileBusy(button, sending, async (refusal) => {
    if (refusal.field === "request_id") state.id = newId();
    if (refusal.isFinal) Object.assign(state, { sent: undefined, isAltered: false });
    // The form is shown as it now is. To send it again is to agree to that.
    if (refusal.field === "for_readers") delete state.chosen.for_readers;
    if (["as_previewed", "for_readers"].includes(refusal.field)) await redraw(form);
    // Its words may have moved to the post box meanwhile.
    if (form.isConnected) keep(state);
    showRefusal(form, refusal);
  });
  state.isSending = false;
}

const openForms = () => [...document.querySelectorAll("form.act")].filter((form) => states.has(form));

document.addEventListener("reconnected", () => openForms().forEach(offerToSendAgain));

// A command whose answer was lost has been carried out.
document.addEventListener("gotthrough", ({ detail: { id, isForm } }) => {
  const form = openForms().find((one) => states.get(one).id === id);
  const state = states.get(form);
  if (!form) {
    if (isForm) toast("Your earlier attempt was sent after all.");
  } else if (state.isAltered) {
    Object.assign(state, { id: newId(), sent: undefined, isAltered: false });
    keep(state);
    showRefusal(form, { field: "request_id", message: GOT_THROUGH });
  } else if (state.sent && state.askedAgain !== id) {
    // The same request only fetches the receipt, and the page then goes on as it does after any command.
    state.askedAgain = id;
    send(form, form.querySelector("[type=submit]") ?? form, () => state.sent);
  }
});

async function next(form) {
  await settled(form);
  const faulty = [...form.querySelectorAll(".page:not([hidden]) .field")].find((one) => one.dataset.missing || one.querySelector(".problem").textContent);
  if (faulty) showRefusal(form, { field: faulty.dataset.field, message: faulty.dataset.missing || faulty.querySelector(".problem").textContent });
  else stepBy(form, 1);
}

async function load(picker) {
  const [file] = picker.files;
  if (!file) return;
  // Or the browser would see no change when the same file, corrected, is chosen again.
  picker.value = "";
  const form = picker.form;
  try {
    const text = form.elements[picker.dataset.fills];
    text.value = (await post(`/text?${new URLSearchParams({ name: file.name })}`, file)).text;
    states.get(form).chosen.file = file.name;
    changed(text);
  } catch (refusal) {
    showRefusal(form, refusal);
  }
}

function setHidden(form, name, value) {
  const input = form.querySelector(`[name="${CSS.escape(name)}"]`);
  input.value = value;
  changed(input);
}

// Change the list, or the one id, that a field of pictures or a tally holds.
function alter(control, change) {
  const field = control.closest(".field");
  const isList = field.dataset.kind === "picks";
  const values = change([valueOf(field)].flat().filter(Boolean));
  setHidden(control.closest("form"), field.dataset.field, isList ? JSON.stringify(values) : (values.at(-1) ?? ""));
}

const add = (control, value) => alter(control, (values) => [...values, value]);

function takeOut(control, value) {
  alter(control, (values) => values.filter((_, at) => at !== values.lastIndexOf(value)));
  // The button may go with it.
  if (!valueOf(control.closest(".field")).includes(value)) control.closest(".field").querySelector("select, [data-upload]").focus();
}

onPress("data-use", (button) => {
  button.closest("details").open = false;
  add(button, button.dataset.use);
});
onPress("data-count", (button) => (button.dataset.count > 0 ? add : takeOut)(button, button.value));
onPress("data-add", (button) => add(button, button.value));
onPress("data-drop", (button) => {
  const holder = button.form.querySelector(`[name="${CSS.escape(button.dataset.drop)}"]`);
  // The button goes with what it takes out.
  holder.closest(".field").querySelector("select, [data-add]")?.focus({ preventScroll: true });
  alter(holder, (values) => values.filter((one) => one !== button.value));
});
onPress("data-resolve", (button) => {
  const { form } = button;
  for (const [name, value] of Object.entries(JSON.parse(button.dataset.resolve))) setHidden(form, name, value);
  redraw(form);
});
onPress("data-take-out", (button) => button.closest(".field") && takeOut(button, button.parentElement.dataset.image));
document.addEventListener("pictured", ({ target, detail: { id } }) => target.closest(".field") && add(target, id));
document.addEventListener("unpictured", async (event) => {
  const field = event.target.closest(".field");
  if (!field) return;
  event.preventDefault();
  await settled(event.target.form);
  field.querySelector(".problem").textContent = event.detail;
  field.scrollIntoView({ block: "nearest" });
});

// One of a question's answers is sent at once, unless it has more to fill in.
onPress("data-answer", (button) => {
  const { form, dataset } = button;
  const answer = JSON.parse(dataset.answer);
  if (dataset.takes) {
    const taken = ["question", "for_readers", ...dataset.takes.split(" ")];
    send(form, button, () => ({ ...Object.fromEntries(Object.entries(argsOf(form)).filter(([name]) => taken.includes(name))), ...answer, as_previewed: dataset.terms }));
  } else {
    Object.assign(states.get(form).chosen, answer);
    whileBusy(button, () => redraw(form).then(() => form.querySelector(":checked")?.focus()));
  }
});

onPress("data-chart", (button) => {
  const { expression, character = "", modifier } = argsOf(button.form);
  const chart = async () => byId("chart").replaceChildren(parse(await get(`${tablePath}/odds`, { expression, character, modifier })));
  whileBusy(button, chart, (refusal) => showRefusal(button.form, refusal));
});

onPress("data-fill", (button) => {
  const input = button.parentElement.querySelector("input");
  input.value = button.dataset.fill;
  changed(input);
  redraw(button.form);
});

onPress("data-lower", (button) => {
  button.parentElement.querySelector("select").focus();
  setHidden(button.form, button.dataset.lower, 0);
});

onPress("data-step", (button) => stepTo(button.form, button.dataset.step));
onPress("data-step-by", (button) => (button.dataset.stepBy > 0 ? whileBusy(button, () => next(button.form)) : stepBy(button.form, -1)));

document.addEventListener("input", ({ target }) => {
  if (target.matches("form.act [data-fills]")) load(target);
  else if (target.matches("form.act [data-search]")) search(target);
  else if (target.matches("form.act [data-count]")) target.value && add(target, target.value);
  else if (target.matches("form.act [data-rung]")) target.value && setHidden(target.form, target.value, target.dataset.rung);
  else if (target.matches("form.act [name]")) changed(target);
});

// Enter in a list's search box must not send the form.
document.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && event.target.matches("form.act [data-search]") && event.preventDefault());

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("form.act")) return;
  event.preventDefault();
  // A question of one-tap answers has no button of its own, and Enter must not choose for anyone.
  const button = form.querySelector("[type=submit]");
  if (button) isOnLastStep(form) ? send(form, button) : next(form);
});

// The same form in another tab shows what is typed here.
addEventListener("storage", ({ key }) => {
  for (const form of document.querySelectorAll("form.act")) {
    const state = states.get(form);
    if (state?.key === key && recall(key)) {
      Object.assign(state, recall(key));
      document.activeElement.closest("form") === form && document.activeElement.blur();
      redraw(form);
    }
  }
});
