// An open dialog hides the page's notice of a safety pause, even from screen readers. So each dialog repeats it.

function repeatInDialogs() {
  const isPaused = Boolean(document.querySelector(":is(#pause, main) > .pause-notice"));
  for (const dialog of document.querySelectorAll("dialog")) {
    const shown = dialog.querySelector(":scope > .pause-alert");
    if (!(isPaused && dialog.open)) shown?.remove();
    else if (!shown) dialog.prepend(newAlert());
  }
}

function newAlert() {
  const line = Object.assign(document.createElement("p"), {
    className: "pause-alert",
    textContent: "Someone has asked for a pause.",
  });
  line.setAttribute("role", "alert");
  return line;
}

const observer = new MutationObserver(repeatInDialogs);
for (const place of document.querySelectorAll("#pause, main, dialog"))
  observer.observe(place, { childList: true, attributeFilter: ["open"] });
