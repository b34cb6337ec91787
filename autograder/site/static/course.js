// Opens the folded answers for a reader who asks for them all, prints, or comes from a search.

const page = globalThis.document;
const answers = page.querySelectorAll("details.answer");
const showAll = page.getElementById("show-all");

function show(isOpen) {
  for (const answer of answers) answer.open = isOpen;
  showAll.ariaPressed = isOpen;
}

function showSearchHits() {
  for (const answer of answers) answer.open ||= Boolean(answer.querySelector(".highlighted"));
}

if (answers.length) {
  showAll.hidden = false;
  showAll.addEventListener("click", () => show(showAll.ariaPressed !== "true"));
  addEventListener("beforeprint", () => show(true));
  addEventListener("load", () => setTimeout(showSearchHits, 100)); // once Sphinx has marked them
}

// A keyboard can scroll only what it can reach.
const wideParts = new globalThis.ResizeObserver((changes) => {
  for (const { target } of changes) {
    if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
  }
});
for (const part of page.querySelectorAll("article pre, .scrolls")) wideParts.observe(part);

// The theme leaves these without the names that a screen reader needs.
for (const caption of page.querySelectorAll(".caption[role=heading]")) caption.ariaLevel = 2;
page.querySelector(".sidebar-drawer").ariaLabel = "The course";
page.querySelector(".toc-drawer").ariaLabel = "This page";
