// Talking to the server.

export const tablePath = `/t/${document.body.dataset.table}`;

export class Refusal extends Error {
  constructor(status, problem) {
    super(problem.detail);
    this.status = status;
    this.field = problem.field;
  }
}

async function call(path, options = {}) {
  let response;
  try {
    response = await fetch(path, { ...options, headers: { "X-Tableside": "page", "X-Seat": document.body.dataset.seat ?? "-" } });
  } catch {
    throw new Refusal(0, { detail: "The table cannot be reached. What you typed is safe: try again in a moment." });
  }
  const isJson = response.headers.get("content-type")?.includes("json");
  const body = isJson ? await response.json() : await response.text();
  if (response.ok) return body;
  throw new Refusal(response.status, isJson ? body : { detail: "The server is not answering. Try again in a moment." });
}

export const get = (path, query = {}) => call(`${path}?${new URLSearchParams(query)}`);
export const post = (path, body = {}) => call(path, { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) });

// Over plain http there is no crypto.randomUUID.
const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
const unanswered = new WeakMap();

// A form that is sent again unchanged keeps its request id until the server has answered, so that it applies once.
export async function command(sender, action, args) {
  const key = JSON.stringify([action, args]);
  if (unanswered.get(sender)?.key !== key) unanswered.set(sender, { key, id: newId() });
  const receipt = await post(`${tablePath}/do`, { request_id: unanswered.get(sender).id, action, args });
  unanswered.delete(sender);
  document.dispatchEvent(new CustomEvent("commanded", { detail: { action, args, receipt } }));
  return receipt;
}
