// A form that goes step by step. The server draws every step, and one is shown at a time.
const steps = new WeakMap();
const pagesOf = (form) => [...form.querySelectorAll(".page")];
const placeOf = (form) => Math.max(0, pagesOf(form).findIndex((page) => page.dataset.page === steps.get(form)));

export const isOnLastStep = (form) => placeOf(form) >= pagesOf(form).length - 1;

export function showStep(form) {
  const pages = pagesOf(form);
  if (pages.length < 2) return;
  const at = placeOf(form);
  pages.forEach((page, number) => (page.hidden = number !== at));
  form.querySelectorAll("[data-step]").forEach((button, number) => button.setAttribute("aria-current", number === at && "step"));
  form.querySelector("[data-key=back]").hidden = at === 0;
  form.querySelector("[data-key=next]").hidden = isOnLastStep(form);
  form.querySelector("[type=submit]").hidden = !isOnLastStep(form);
}

export function stepTo(form, title) {
  if (pagesOf(form)[placeOf(form)].dataset.page === title) return;
  steps.set(form, title);
  showStep(form);
  form.querySelector(".fields").scrollTop = 0;
  // A screen reader then says which step this is, and Tab goes to its first field.
  pagesOf(form)[placeOf(form)].focus({ preventScroll: true });
}

export function stepBy(form, count) {
  const page = pagesOf(form)[placeOf(form) + count];
  if (page) stepTo(form, page.dataset.page);
}
