// Completing an @name as it is typed in the post box.
import { byId, plain } from "./common.js";

const MOST = 6;

export function completeNames(box) {
  const list = byId("completions");
  let typed = null;
  // Where the space after a name that has just been completed ends.
  let spaceEnd = null;

  const options = () => [...list.children];
  const chosen = () => list.querySelector("[aria-selected=true]");

  function choose(option) {
    for (const one of options()) one.setAttribute("aria-selected", one === option);
    if (option) box.setAttribute("aria-activedescendant", option.id);
    else box.removeAttribute("aria-activedescendant");
    list.hidden = !option;
  }

  function offer() {
    const before = box.value.slice(0, box.selectionStart);
    // Within double brackets an @ names a stat.
    const isInRoll = before.lastIndexOf("[[") > before.lastIndexOf("]]");
    typed = isInRoll ? null : /(?:^|[^\p{Script=Latin}0-9/@\\])[@＠](\p{L}[^@＠\n]{0,30}|)$/u.exec(before)?.[1];
    const fits = ({ value }) => ` ${plain(value)}`.includes(` ${plain(typed)}`);
    const names = typed == null ? [] : [...byId("known-names").children].filter(fits).slice(0, MOST);
    list.replaceChildren(
      ...names.map(({ value, label }, at) => {
        const option = Object.assign(document.createElement("li"), { id: `completion-${at}` });
        option.setAttribute("role", "option");
        option.dataset.name = value;
        option.append(value, Object.assign(document.createElement("small"), { textContent: label === value ? "" : ` ${label}` }));
        return option;
      }),
    );
    choose(list.firstChild);
  }

  function take(option) {
    box.setRangeText(`${option.dataset.name} `, box.selectionStart - typed.length, box.selectionStart, "end");
    box.dispatchEvent(new Event("input", { bubbles: true }));
    choose(null);
    spaceEnd = box.selectionStart;
  }

  box.addEventListener("beforeinput", ({ data }) => {
    if (box.selectionStart === spaceEnd && /^[,.!?:;'’]$/.test(data)) box.setRangeText("", spaceEnd - 1, spaceEnd, "end");
    spaceEnd = null;
  });
  box.addEventListener("input", offer);
  for (const name of ["blur", "click"]) box.addEventListener(name, () => choose(null));
  box.addEventListener("keydown", (event) => {
    if (list.hidden || event.ctrlKey || event.metaKey) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) choose(options().at((options().indexOf(chosen()) + step) % options().length));
    else if (["Enter", "Tab"].includes(event.key)) take(chosen());
    else if (["Escape", "ArrowLeft", "ArrowRight", "Home"].includes(event.key)) return choose(null);
    else return;
    event.preventDefault();
  });
  // Not on click, by when the box would have lost the focus, and a phone its keyboard.
  list.addEventListener("mousedown", (event) => {
    event.preventDefault();
    if (event.target.closest("li")) take(event.target.closest("li"));
  });
}
