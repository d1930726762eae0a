// New dice tumble for a moment.
const seen = new Set();

export function tumble(within, { quietly = false } = {}) {
  const isStill = quietly || matchMedia("(prefers-reduced-motion: reduce)").matches;
  for (const roll of within.querySelectorAll("[data-roll]")) {
    if (seen.has(roll.dataset.roll)) continue;
    seen.add(roll.dataset.roll);
    if (isStill) continue;
    roll.querySelectorAll("svg").forEach((die, at) => {
      const from = { transform: `translate(-0.9em, -0.7em) rotate(${at % 2 ? -250 : -340}deg)`, opacity: 0 };
      die.animate([from, { opacity: 1, offset: 0.3 }, { transform: "none" }], { duration: 420 + 90 * Math.min(at, 4), easing: "ease-out" });
    });
  }
}
