// Draws the page, and turns what the reader does into changes of the view.
// `hcl report` joins the modules into one, so their top-level names must differ, and each import
// must fit on one line.

import { drawFindings, drawSkipped } from "./attention.js";
import { part } from "./dom.js";
import { drawEffects } from "./effects.js";
import { closeEntry, dialog, drawEntry } from "./entry.js";
import { choose, drawHeadlines, drawLadder, drawMatrix, goToList, markChosen } from "./figures.js";
import { drawList, listed } from "./list.js";
import { log } from "./log.js";
import { drawRuleFilters, drawRules, drawSizes } from "./prompt.js";
import { drawTimeline } from "./timeline.js";
import { NO_CHOICE, go, isChosen, onArrival, view, viewAt, watch } from "./view.js";

const searchBox = /** @type {HTMLInputElement} */ (part("search"));
const currentOnly = /** @type {HTMLInputElement} */ (part("current"));

function goToSearch() {
  goToList();
  searchBox.focus({ preventScroll: true });
}

function goToWhatIsChosen() {
  if (!isChosen({}) || view.q || view.current) {
    part("list").scrollIntoView();
    goToList();
  } else if (view.rules || view.prompt) {
    part("prompt").scrollIntoView();
    part("prompt-title").focus({ preventScroll: true });
  }
}

/**
 * A link to an entry opens it over the present view. In a new tab it stands alone.
 * @param {MouseEvent} event
 */
function openLinkedEntry(event) {
  const link = event.target instanceof Element ? event.target.closest("a[href^='#']") : null;
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go({ entry: viewAt(link.getAttribute("href") ?? "").entry });
}

// One search is one step of the history, however many keys it took.
searchBox.addEventListener("input", () => {
  go({ q: searchBox.value }, view.q && searchBox.value ? "replaceState" : "pushState");
});
currentOnly.addEventListener("change", () => go({ current: currentOnly.checked ? "yes" : "" }));
part("clear").addEventListener("click", () => {
  go(NO_CHOICE);
  goToList();
});
part("wordings").addEventListener("click", () => {
  choose({ show: "corrected", phenotype: view.phenotype, component: view.component });
});
part("to-search").addEventListener("click", goToSearch);
document.addEventListener("click", openLinkedEntry);
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === searchBox || dialog.open) return;
  event.preventDefault();
  goToSearch();
});
dialog.addEventListener("cancel", closeEntry);
// This event comes late, when another entry may be open already.
dialog.addEventListener("close", () => dialog.open || closeEntry());
dialog.addEventListener("mousedown", (event) => {
  const { left, right, top, bottom } = dialog.getBoundingClientRect();
  const { clientX: x, clientY: y } = event;
  if (x < left || x > right || y < top || y > bottom) closeEntry();
});
window.addEventListener("resize", () => {
  drawSizes();
  drawTimeline(listed);
});

document.title = `${log.name ?? ""} · Harness changelog`;
document.body.classList.toggle("no-entries", log.entries.length === 0);
part("name").textContent = log.name;
part("today").textContent = log.today;
drawSkipped();
drawHeadlines();
drawFindings();
drawEffects();
drawRuleFilters();
watch(["prompt", "rules"], drawRules);
watch(["prompt"], drawSizes);
drawMatrix();
drawLadder();
watch(["show", "phenotype", "component", "layer", "q", "current"], () => {
  if (searchBox.value !== view.q) searchBox.value = view.q;
  currentOnly.checked = view.current !== "";
  markChosen();
  drawList();
});
onArrival(goToWhatIsChosen);
watch(["entry"], drawEntry);
