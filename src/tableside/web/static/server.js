// Talking to the server.
export const tablePath = `/t/${document.body.dataset.table}`;

// The thread that this page is on, if it is on one. Every request says so.
export let thread = document.body.dataset.thread ?? "";
let visits = 0;

export function setThread(id) {
  thread = document.body.dataset.thread = id;
  visits++;
}

// Return a function that says whether the page has changed thread since now. A late answer may then be out of place.
export function watchThread() {
  const visit = visits;
  return () => visit !== visits;
}

export class Refusal extends Error {
  constructor(status, problem) {
    super(problem.detail);
    this.status = status;
    this.field = problem.field;
  }

  // Whether the server said no. Otherwise the request may or may not have got through.
  get isFinal() {
    return this.status >= 400 && this.status < 500;
  }
}

export const pageHeaders = () => ({ "X-Tableside": "page", "X-Seat": document.body.dataset.seat ?? "-", "X-Thread": thread });

async function call(path, options = {}) {
  let response, body, isJson;
  try {
    response = await fetch(path, { ...options, headers: pageHeaders() });
    isJson = response.headers.get("content-type")?.includes("json");
    body = isJson ? await response.json() : await response.text();
  } catch {
    throw new Refusal(0, { detail: "The table cannot be reached. What you typed is kept. Try again in a moment." });
  }
  if (response.ok) return body;
  throw new Refusal(response.status, isJson ? body : { detail: "The server is not answering. Try again in a moment." });
}

export const get = (path, query, options) => call(query ? `${path}?${new URLSearchParams(query)}` : path, options);
export const post = (path, body = {}, options = {}) => call(path, { ...options, method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) });

// A connection that has been cut off never answers, so a form or a command gives up in time. A long pack gets longer.
export const postOrGiveUp = (path, body) => post(path, body, { signal: AbortSignal.timeout(30_000 + Math.round(JSON.stringify(body).length / 10)) });

// Over plain http there is no crypto.randomUUID.
export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export const GOT_THROUGH = "Your earlier attempt was sent after all, and is in the story. Send this only if you want both.";

// The ids of the commands that this page is still waiting on.
export const underWay = new Set();

// A draft keeps its request id until that is answered, so that it applies once, however often and wherever it is sent.
export async function submit(action, args, id) {
  underWay.add(id);
  try {
    return await postOrGiveUp(`${tablePath}/do`, { request_id: id, action, args });
  } catch (refusal) {
    // After the sender has dealt with it.
    setTimeout(() => document.dispatchEvent(new Event("refused")));
    throw refusal.field === "request_id" ? new Refusal(refusal.status, { detail: GOT_THROUGH, field: "request_id" }) : refusal;
  } finally {
    underWay.delete(id);
  }
}

// Whether the table has carried out a command whose answer was lost. An empty post is always refused, and the refusal
// says whether its request id has been used. Throws if the table cannot say.
export const wasCarriedOut = (id) =>
  postOrGiveUp(`${tablePath}/do`, { request_id: id, action: "post", args: {} }).catch((refusal) => {
    if (!refusal.isFinal || refusal.status === 429) throw refusal;
    return refusal.field === "request_id";
  });

export async function command(action, args, id = newId()) {
  const hasLeft = watchThread();
  const receipt = await submit(action, args, id);
  document.dispatchEvent(new CustomEvent("commanded", { detail: { action, args, receipt, hasLeft } }));
  return receipt;
}
