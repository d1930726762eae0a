// What has been typed and not yet sent. It is shared between the tabs of one seat.
import { keysFrom, recall, remember } from "./memory.js";
import { newId, submit, tablePath } from "./server.js";

const owner = `${tablePath} ${document.body.dataset.seat}`;
export const POST = `draft ${owner}`;
export const formKey = (action, args = null) => `form ${owner} ${action} ${args ? JSON.stringify(args) : ""}`;
export const questionKey = (id) => `question ${owner} ${id}`;

// A post's voice and whisper are kept with it, so that a reload never makes a secret public.
export const postDraft = () => ({ text: "", voice: null, to: [], ...recall(POST) });

export function setPostText(text) {
  remember(POST, { ...postDraft(), text, id: newId() });
  document.dispatchEvent(new Event("redrawn"));
}

// Words that were typed for the same action from another button go with it, wherever it is opened next.
export function takeStrayWords(action) {
  for (const key of keysFrom(formKey(action))) {
    const draft = recall(key);
    if (draft?.chosen?.words) {
      const { words, ...chosen } = draft.chosen;
      remember(key, draft.typed.length > 1 ? { chosen, typed: draft.typed.filter((name) => name !== "words") } : null);
      return { words, id: draft.id };
    }
  }
  return null;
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
