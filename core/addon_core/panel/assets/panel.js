"use strict";

const THEME_COLORS = ["primary-background", "card-background", "primary-text", "secondary-text", "primary", "divider"];
const COPIED_LABEL_MS = 2000;
const REFRESH_INTERVAL_MS = 3000;

// Inside Home Assistant's iframe, use its theme, which may differ from the system's color scheme.
function applyParentTheme() {
  if (parent === window) return;
  try {
    const theme = parent.getComputedStyle(parent.document.documentElement);
    for (const color of THEME_COLORS) {
      const property = `--${color}-color`;
      document.documentElement.style.setProperty(property, theme.getPropertyValue(property));
    }
  } catch {
    // The parent has another origin, so the style sheet's colors apply.
  }
}

function localizeTimes(root) {
  for (const element of root.querySelectorAll("time")) {
    const date = new Date(element.dateTime);
    const isToday = date.toDateString() === new Date().toDateString();
    const format = isToday ? { timeStyle: "medium" } : { dateStyle: "medium", timeStyle: "short" };
    element.textContent = date.toLocaleString(navigator.languages, format);
  }
}

// navigator.clipboard requires HTTPS, and most installations use HTTP.
function copySnippet(button) {
  getSelection().selectAllChildren(button.previousElementSibling);
  if (!document.execCommand("copy")) return; // The text stays selected, so the user can copy it.
  getSelection().removeAllRanges();
  button.dataset.label ??= button.textContent;
  button.textContent = button.dataset.copied;
  setTimeout(() => (button.textContent = button.dataset.label), COPIED_LABEL_MS);
}

// Only the data-live elements are replaced, so that form input elsewhere is preserved.
async function refreshLiveElements() {
  if (document.hidden) return;
  const response = await fetch(location.pathname).catch(() => null);
  const isOnline = [200, 403].includes(response?.status);
  document.getElementById("offline").hidden = isOnline;
  if (!isOnline) return;
  const newDocument = new DOMParser().parseFromString(await response.text(), "text/html");
  localizeTimes(newDocument);
  for (const element of document.querySelectorAll("[data-live]")) {
    const newElement = newDocument.getElementById(element.id);
    if (!newElement) {
      location.replace(location.pathname);
      return;
    }
    if (!newElement.isEqualNode(element)) element.replaceWith(newElement);
  }
}

applyParentTheme();
localizeTimes(document);
// Prevent a reload from submitting the form again.
history.replaceState(null, "", location.href);
document.addEventListener("click", ({ target }) => {
  if (target.dataset.copied) copySnippet(target);
});
if (document.querySelector("[data-live]")) setInterval(refreshLiveElements, REFRESH_INTERVAL_MS);
