// What the pages around a table need, whether they stand alone or over the story.
import { morph, parse } from "./morph.js";
import { get, tablePath } from "./server.js";

export const GONE = "What you were reading has been deleted or hidden.";
export const isGone = (refusal) => [401, 403, 404].includes(refusal.status);
export const isDeletion = (action) => action.startsWith("delete_") || action === "remove_person";

let queue = Promise.resolve();

// The server works out one forecast at a time for a table, so they are asked for in turn, and only as they come into sight.
async function fill(place) {
  if (!place.isConnected) return;
  try {
    morph(place, parse(await get(place.dataset.chances)));
  } catch (refusal) {
    if (refusal.status === 429) setTimeout(() => watcher.observe(place), 3000);
    else place.textContent = refusal.message;
  }
}

const watcher = new IntersectionObserver((seen) => {
  for (const { target } of seen.filter((one) => one.isIntersecting)) {
    watcher.unobserve(target);
    queue = queue.then(() => fill(target));
  }
});

export function showChances(within) {
  within.querySelectorAll("[data-chances]").forEach((place) => watcher.observe(place));
  within.querySelectorAll("[data-forecast-at]").forEach(async (place) => (await import("./forecast.js")).run(place));
}

// The address of what a command has made, or of the list that it has deleted from. With neither, nothing.
export function placeAfter(action, args, within) {
  if (isDeletion(action)) return within.querySelector("[data-list]")?.dataset.list;
  // The id of a person who has never had a sheet follows their name.
  if (action === "edit_person" && args.name && within.querySelector(".person")) return `${tablePath}/person?${new URLSearchParams({ name: args.name.trim() })}`;
  if (action === "write_page" && !args.page) return `${tablePath}/link?${new URLSearchParams({ name: [args.folder, args.title.trim()].filter(Boolean).join("/") })}`;
  if (action === "prepare_scene" && !args.scene) return `${tablePath}/prepared`;
  // An earlier version is left for the page as it now is.
  if (action === "write_page") return `${tablePath}/pages/${args.page}`;
}
