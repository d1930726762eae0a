// A page, a picture or a prepared scene, opened over the story. It is the inside of the page that has its address.
import { byId, localTimes, toast, whileBusy } from "./common.js";
import { GONE, isDeletion, isGone, placeAfter, showChances } from "./leaves.js";
import { morph, parse } from "./morph.js";
import { get } from "./server.js";

const overlay = byId("overlay");
const inside = overlay.querySelector(".fields");
const back = byId("overlay-back");
// The addresses that led here, the present one last.
let trail = [];
let latest = 0;

async function show(steps) {
  const [turn, wasOpen] = [++latest, overlay.open];
  const main = localTimes(parse(await get(steps.at(-1)))).querySelector("main");
  // A fresh copy that was on its way as the overlay closed must not open it again.
  if (turn !== latest || (wasOpen && !overlay.open)) return;
  const isSame = overlay.open && steps.at(-1) === trail.at(-1) && !main.querySelector("[data-fixed]");
  trail = steps;
  back.hidden = trail.length < 2;
  overlay.querySelector("header a").href = trail.at(-1);
  overlay.querySelector("h2").textContent = main.querySelector("h1") ? "" : main.dataset.title;
  overlay.setAttribute("aria-label", main.dataset.title);
  if (isSame) morph(inside, main);
  else inside.replaceChildren(...main.childNodes);
  byId("palette").close();
  if (!overlay.open) overlay.showModal();
  if (!isSame) {
    inside.scrollTop = 0;
    inside.focus({ preventScroll: true });
  }
  showChances(inside);
}

export async function visit(address) {
  await show([...(overlay.open ? trail : []).filter((one) => one !== address), address]);
  const id = decodeURIComponent(address.split("#")[1] ?? "");
  const heading = id && trail.at(-1) === address ? inside.querySelector(`#${CSS.escape(id)}`) : null;
  heading?.scrollIntoView();
  heading?.focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-over]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  link.closest("details.menu")?.removeAttribute("open");
  whileBusy(link, () => visit(link.getAttribute("href")));
});
inside.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  whileBusy(form.querySelector("button"), () => visit(`${form.getAttribute("action")}?${new URLSearchParams(new FormData(form))}`));
});
back.addEventListener("click", () => whileBusy(back, () => show(trail.slice(0, -1))));

// Others write pages and take heroes while it is open. Whatever this seat may no longer read is taken away.
async function showAfresh() {
  const shown = trail;
  try {
    await show(shown);
  } catch (refusal) {
    if (!isGone(refusal) || shown !== trail) return;
    overlay.close();
    inside.replaceChildren();
    overlay.querySelector("h2").textContent = "";
    overlay.removeAttribute("aria-label");
    // A message about a rescued edit says more, and may have been inside the overlay.
    toast(byId("toast")?.textContent || GONE);
  }
}

// At most once in a while, however busy the table is.
let soon;
document.addEventListener("refreshed", () => {
  soon ??= setTimeout(() => {
    soon = null;
    // A forecast and its fights are about one moment, and take seconds to work out again.
    if (overlay.open && !inside.querySelector("[data-fixed]")) showAfresh();
  }, 1500);
});
inside.addEventListener("uploaded", () => whileBusy(inside, () => show(trail)));

document.addEventListener("commanded", ({ detail: { action, args, receipt } }) => {
  if (overlay.open && receipt.result) return toast(receipt.result);
  if (["open_prepared", "show_on_screen", "bring_on"].includes(action)) return overlay.close();
  const place = placeAfter(action, args, inside);
  // It takes the place of what has been changed or deleted, and is added to a list that it was made from.
  const isNew = !(args.page || args.person || isDeletion(action));
  const before = !overlay.open ? [] : isNew ? trail : trail.slice(0, -1);
  if (place) whileBusy(inside, () => show([...before.filter((one) => one !== place), place]));
  else if (overlay.open) whileBusy(inside, () => show(trail));
});
