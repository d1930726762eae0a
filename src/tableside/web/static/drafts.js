// What has been typed and not yet sent. It is shared between the tabs of one seat.
import { keysFrom, recall, remember } from "./memory.js";
import { newId, tablePath, thread, underWay, wasCarriedOut } from "./server.js";

const GM = "s1";
const owner = `${tablePath} ${document.body.dataset.seat}`;
// The first thread's drafts are where they were before there were threads.
const inThread = (id) => (id && id !== "t1" ? ` ${id}` : "");
export const postKey = (id = thread) => `draft ${owner}${inThread(id)}`;
export const formKey = (action, args) => `form ${owner} ${action} ${JSON.stringify(args)}${inThread(thread)}`;
export const questionKey = (id) => `question ${owner} ${id}`;
const sendingKey = (id) => `sending ${owner} ${id}`;
// A command that the table has not carried out by then is taken to have never arrived.
const PATIENCE = 10_000;

// A post's voice and whisper are kept with it, so that a reload never makes a secret public.
export const postDraft = (id = thread) => ({ text: "", voice: null, name: "", to: [], awaits: [], images: [], reply: null, ...recall(postKey(id)) });

// The ids of the threads in which there are unsent words.
export function threadsWithDrafts() {
  const ids = keysFrom(postKey("t1")).map((key) => key.slice(postKey("t1").length));
  return ids.filter((rest) => /^( t\d+)?$/.test(rest)).map((rest) => rest.trim() || "t1").filter((id) => postDraft(id).text);
}

// The readers that a post box is meant for, once it also holds words that were meant for `readers`. Null is everyone.
function readersWith(draft, readers) {
  const own = draft.text || draft.images.length ? draft.readers : undefined;
  return own && readers ? own.filter((seat) => readers.includes(seat)) : (readers ?? own);
}

// Add words to a thread's post box. If they were a whisper, all that is there becomes one, to those who could read both.
function addWords(id, words, to, readers) {
  const draft = postDraft(id);
  const both = draft.to.filter((seat) => to.includes(seat));
  const whisper = !to.length ? draft.to : !draft.to.length ? to : both.length ? both : [GM];
  remember(postKey(id), { ...draft, text: [draft.text, ...words].filter(Boolean).join("\n\n"), to: whisper, readers: readersWith(draft, readers), id: newId() });
  document.dispatchEvent(new Event("redrawn"));
}

// Take another thread's draft into this one, as a whisper to the GM if it may be private. With `isKept` off, throw it away.
export function takeDraft(id, isKept) {
  const { text, to, place, images } = postDraft(id);
  remember(postKey(id), null);
  if (isKept) remember(postKey(), { ...postDraft(), images: [...postDraft().images, ...images] });
  addWords(thread, isKept ? [text] : [], !isKept ? [] : place?.isPublic ? to : [GM]);
}

export function setPostText(text, readers) {
  remember(postKey(), { ...postDraft(), text, readers: readersWith(postDraft(), readers), id: newId() });
  document.dispatchEvent(new Event("redrawn"));
}

// Note a command until it is answered: the `text` and `images` that it takes from the post box, and its form's `key`.
export function noteSending(id, taken) {
  remember(sendingKey(id), taken && { thread, at: Date.now(), ...taken });
}

// Take what has been posted out of a thread's post box. Whatever was typed after it is the start of the next post. Gives
// false if the words have been changed meanwhile, and so are left there.
export function spendPost(id, { text = "", images = [] }) {
  const draft = postDraft(id);
  const isThere = draft.text.startsWith(text);
  const rest = { text: isThere ? draft.text.slice(text.length) : draft.text, images: draft.images.filter((one) => !images.includes(one.id)) };
  const kept = rest.text || rest.images.length ? { to: draft.to, place: draft.place, readers: draft.readers } : {};
  remember(postKey(id), { ...rest, ...kept, voice: draft.voice, name: draft.name, id: newId() });
  document.dispatchEvent(new Event("redrawn"));
  return isThere || !draft.text;
}

// Ask the table about each command whose answer was lost. One that got through is dropped from the drafts, so that it is
// not sent again. Gives whether any did.
export async function settleSending() {
  let didAny = false;
  for (const id of keysFrom(sendingKey("")).map((key) => key.slice(sendingKey("").length))) {
    const isDone = underWay.has(id) ? null : await wasCarriedOut(id).catch(() => null);
    const sending = recall(sendingKey(id));
    if (!sending || underWay.has(id)) continue;
    if (isDone === null || (!isDone && Date.now() - sending.at < PATIENCE)) {
      clearTimeout(askingAgain);
      askingAgain = setTimeout(settleSending, PATIENCE);
      continue;
    }
    noteSending(id, null);
    if (!isDone) continue;
    const form = sending.key && recall(sending.key);
    if (form?.id === id && !form.isAltered) remember(sending.key, null);
    const isSpent = !(sending.text || sending.images?.length) || spendPost(sending.thread, sending);
    document.dispatchEvent(new CustomEvent("gotthrough", { detail: { id, isSpent, isForm: Boolean(sending.key) } }));
    didAny = true;
  }
  return didAny;
}

let askingAgain;
for (const name of ["refused", "refreshed", "reconnected"]) document.addEventListener(name, settleSending);
addEventListener("pageshow", settleSending);

// A form's draft. `chosen` is what the person, or the button that they pressed, has decided: the rest follows the
// server's defaults. `typed` names the fields that hold their own words. `borrowed` is what its words were taken from in
// the post box, `sent` is the command that is on its way, and `isAltered` says that the form has been changed since then.
export function formDraft(key, args) {
  return { chosen: { ...args }, typed: [], id: newId(), ...recall(key), key };
}

// Once something has been typed, all of a form is kept until it is sent. Words that are only borrowed stay in the post box.
export function keep({ key, chosen, typed, id, sent, isAltered, borrowed, isSecret, toldIn }) {
  const own = typed.includes("words") ? { chosen, borrowed } : { chosen: { ...chosen, words: undefined } };
  if (typed.length) remember(key, { ...own, typed, id, sent, isAltered, isSecret, toldIn });
  if (!sent || !recall(sendingKey(id))) noteSending(id, sent ? { key, text: borrowed, ...(borrowed && { thread: toldIn }) } : null);
}

// Drop a draft that has got through, with the words that it borrowed.
export function spend(draft) {
  remember(draft.key, null);
  noteSending(draft.id, null);
  if (draft.borrowed && draft.borrowed === postDraft(draft.toldIn).text) spendPost(draft.toldIn, { text: draft.borrowed });
  // A question may stay open for more answers.
  Object.assign(draft, { chosen: { question: draft.chosen.question }, typed: [], id: newId(), sent: undefined, isAltered: false, borrowed: undefined });
}

// Whether the post box holds plain words in character, for just the readers that a form's words would have.
function suits(draft) {
  const { voice, to, awaits, images, reply } = postDraft();
  return draft.toldIn === thread && !(to.length || awaits.length || images.length || reply || /^(ooc|new|as .*)$/.test(voice));
}

// A post in the making goes with a roll, if it suits. Gives the words, if there are any to borrow.
export function borrowWords(draft) {
  const { text, readers } = postDraft();
  const mayBePosted = keysFrom(sendingKey("")).some((key) => recall(key)?.text);
  if (!text || !suits(draft) || draft.chosen.words || mayBePosted) return "";
  if (readers) draft.chosen.for_readers = readersWith(postDraft(), draft.chosen.for_readers);
  return (draft.chosen.words = draft.borrowed = text);
}

// When a form is closed unsent, its words go to the post box, from which the next roll takes them. The form may never be
// offered again. They stay in its draft if they may have been sent, or if either side is not for all to read.
export function handBackWords(draft) {
  const { text } = postDraft();
  const { words, secret } = draft.chosen;
  if (!words || !draft.typed.includes("words") || draft.sent || draft.isSecret || secret || !suits(draft)) return false;
  setPostText([text === draft.borrowed ? "" : text, words].filter(Boolean).join("\n\n"), draft.chosen.for_readers);
  remember(draft.key, null);
  keep({ ...draft, typed: draft.typed.filter((name) => name !== "words") });
  return true;
}

// The drafts of changes to a page or a prepared scene, which can be deleted or made secret meanwhile.
export function unsavedEdits() {
  const drafts = ["write_page", "prepare_scene"].flatMap((action) => keysFrom(`form ${owner} ${action} `).map((key) => ({ action, key, ...recall(key) })));
  return drafts.filter(({ chosen }) => chosen?.page || chosen?.scene);
}

// Move a form's words to the post box, as a whisper to the GM. Gives false if another tab has done so already.
export function rescueEdit(key) {
  const draft = recall(key);
  remember(key, null);
  if (draft) addWords(thread, draft.typed.map((name) => draft.chosen[name]), [GM]);
  return Boolean(draft);
}

// Move the words of any question that is no longer open to its thread's post box, as a whisper if it was secret. Gives
// that thread's id, if there were any.
export async function rescueWords(openIds) {
  const open = openIds.map(questionKey);
  let movedTo = null;
  for (const key of keysFrom(questionKey("")).filter((one) => !open.includes(one))) {
    // An answer that was on its way may be what closed its question.
    const { sent, id: request } = recall(key, {});
    const isSent = underWay.has(request) ? null : Boolean(sent) && (await wasCarriedOut(request).catch(() => null));
    const draft = recall(key);
    if (isSent === null || !draft) continue;
    const id = draft.toldIn ?? thread;
    const { text } = postDraft(id);
    const words = isSent && !draft.isAltered ? [] : draft.typed.map((name) => draft.chosen[name]).filter((one) => one?.trim() && !text.includes(one));
    if (words.length) addWords((movedTo = id), words, draft.isSecret ? [GM] : [], draft.chosen.for_readers);
    remember(key, null);
  }
  return movedTo;
}

// The first release kept only the choices of a form, a question's among the others, and no request ids.
for (const key of keysFrom(`form ${owner} `)) {
  const chosen = recall(key, {});
  if (Array.isArray(chosen.typed)) continue;
  remember(key, null);
  keep({ key: chosen.question ? questionKey(chosen.question) : key, chosen, typed: ["words"], id: newId() });
}
if (recall(postKey()) && !recall(postKey()).id) remember(postKey(), { ...recall(postKey()), id: newId() });
