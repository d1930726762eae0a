// What has been typed and not yet sent. It is shared between the tabs of one seat.
import { keysFrom, recall, remember } from "./memory.js";
import { newId, submit, tablePath } from "./server.js";

const owner = `${tablePath} ${document.body.dataset.seat}`;
export const POST = `draft ${owner}`;
export const formKey = (action, args) => `form ${owner} ${action} ${JSON.stringify(args)}`;
export const questionKey = (id) => `question ${owner} ${id}`;

// A post's voice and whisper are kept with it, so that a reload never makes a secret public.
export const postDraft = () => ({ text: "", voice: null, to: [], ...recall(POST) });

export function setPostText(text) {
  remember(POST, { ...postDraft(), text, id: newId() });
  document.dispatchEvent(new Event("redrawn"));
}

// A form's draft. `chosen` is what the person, or the button that they pressed, has decided: the rest follows the
// server's defaults. `typed` names the fields that hold their own words. `borrowed` is what its words were taken from in
// the post box, and `sent` is the command that is on its way.
export function formDraft(key, args) {
  return { chosen: { ...args }, typed: [], id: newId(), ...recall(key), key };
}

// Once something has been typed, all of a form is kept until it is sent. Words that are only borrowed stay in the post box.
export function keep({ key, chosen, typed, id, sent, borrowed, isSecret }) {
  const own = typed.includes("words") ? { chosen, borrowed } : { chosen: { ...chosen, words: undefined } };
  if (typed.length) remember(key, { ...own, typed, id, sent, isSecret });
}

// Drop a draft that has got through, with the words that it borrowed.
export function spend(draft) {
  remember(draft.key, null);
  if (draft.borrowed && draft.borrowed === postDraft().text) setPostText("");
  // A question may stay open for more answers.
  Object.assign(draft, { chosen: { question: draft.chosen.question }, typed: [], id: newId(), sent: undefined, borrowed: undefined });
}

// A post in the making goes with a roll, if it is public and in character. Gives the words, if there are any to borrow.
export function borrowWords(draft) {
  const { text, voice, to } = postDraft();
  if (!text || to.length || voice === "ooc" || draft.chosen.words) return "";
  return (draft.chosen.words = draft.borrowed = text);
}

// When a form is closed unsent, its words go to the post box, from which the next roll takes them. The form may never be
// offered again. They stay in its draft if they may have been sent, or if either side is not for all to read.
export function handBackWords(draft) {
  const { text, voice, to } = postDraft();
  const { words, secret } = draft.chosen;
  if (!words || !draft.typed.includes("words") || draft.sent || draft.isSecret || secret || to.length || voice === "ooc") return false;
  setPostText([text === draft.borrowed ? "" : text, words].filter(Boolean).join("\n\n"));
  remember(draft.key, null);
  keep({ ...draft, typed: draft.typed.filter((name) => name !== "words") });
  return true;
}

// An answer that was on its way may be what closed its question. The same request finds that out, and can do no more.
async function gotThrough({ sent, id }) {
  if (!sent) return false;
  return submit("answer", sent, id).then(
    () => true,
    (refusal) => (refusal.isFinal ? false : Promise.reject(refusal)),
  );
}

// Move the words of any question that is no longer open to the post box. Says whether there were any.
export async function rescueWords(openIds) {
  const open = openIds.map(questionKey);
  let isMoved = false;
  for (const key of keysFrom(questionKey("")).filter((one) => !open.includes(one))) {
    const isSent = await gotThrough(recall(key, {})).catch(() => null);
    const draft = recall(key);
    if (isSent === null || !draft) continue;
    const { text } = postDraft();
    const words = isSent ? [] : draft.typed.map((name) => draft.chosen[name]).filter((one) => one?.trim() && !text.includes(one));
    if (words.length) setPostText([text, ...words].filter(Boolean).join("\n\n"));
    remember(key, null);
    isMoved ||= words.length > 0;
  }
  return isMoved;
}

// The first release kept only the choices of a form, a question's among the others, and no request ids.
for (const key of keysFrom(`form ${owner} `)) {
  const chosen = recall(key, {});
  if (Array.isArray(chosen.typed)) continue;
  remember(key, null);
  keep({ key: chosen.question ? questionKey(chosen.question) : key, chosen, typed: ["words"], id: newId() });
}
if (recall(POST) && !recall(POST).id) remember(POST, { ...recall(POST), id: newId() });
