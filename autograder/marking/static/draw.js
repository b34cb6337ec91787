// Puts the state on the page. Only HTML that Python has cleaned goes into innerHTML.

import {
  cards,
  count,
  document,
  element,
  isWaiting,
  rounded,
  score,
  scoreInForce,
  state,
  tickedItems,
  upcoming,
  usedComments,
} from "./state.js";

const FETCHED_AHEAD = 3;
const TIME_TO_PAINT_MS = 100;
const MOST_COMMENTS = 6;

/** Children that are strings go in as text. */
export function make(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function tell(text) {
  element("message").textContent = text;
}

/** Moves to another card. */
export async function show(card) {
  const { question } = card[0];
  if (question !== state.question) {
    for (const pane of ["prompt", "model", "guidance"]) element(pane).innerHTML = question[pane];
    element("model-pane").hidden = !question.model;
  }
  Object.assign(state, { question, card, isShown: false });
  document.body.classList.add("is-loading");
  tell("");
  redraw();
  try {
    const panes = await state.store.panes(card[0]);
    if (state.card === card) drawWork(panes);
  } catch (error) {
    if (state.card === card) tell(`This answer could not be loaded. ${error.message}`);
  }
  setTimeout(fetchAhead, TIME_TO_PAINT_MS);
}

function fetchAhead() {
  const next = upcoming();
  for (let step = 0; step < FETCHED_AHEAD; step++) {
    const { value: card } = next.next();
    if (card) state.store.panes(card[0]);
  }
}

function drawWork({ answer, evidence, files }) {
  element("answer").innerHTML = answer.join("") || (files ? "" : "<p><em>No answer.</em></p>");
  element("evidence").innerHTML = evidence.join("");
  element("evidence-pane").hidden = !evidence.length;
  for (const pane of ["answer-pane", "evidence-pane"]) element(pane).scrollTop = 0;
  files?.forEach(drawFile);
  state.isShown = true;
  document.body.classList.remove("is-loading");
}

/** A PDF is shown by the browser's own viewer. Anything else is only offered as a download. */
async function drawFile({ suffix, is_pdf: isPdf }, index) {
  const link = make("a", { download: `work-${index + 1}${suffix}` });
  const place = make("p", {}, link);
  element("answer").append(place);
  const content = await state.store.file(state.card[0], index);
  const type = isPdf ? "application/pdf" : "application/octet-stream";
  link.href = URL.createObjectURL(new Blob([content], { type }));
  link.append(`Download ${link.download}`);
  if (isPdf) {
    place.append(make("iframe", { src: `${link.href}#navpanes=0&view=FitH`, title: "PDF" }));
  }
}

export function redraw() {
  if (!state.card.length) return;
  drawHeader();
  drawWho();
  drawScore();
  drawItems();
  const box = element("comment");
  if (document.activeElement !== box) {
    box.value = state.card[0].decision.given.comment;
    drawBank();
  }
}

function drawHeader() {
  const { store, questions, question } = state;
  const select = element("question");
  questions.forEach((each, index) => {
    const waiting = each.answers.filter(isWaiting).length;
    const text = `${each.title}${each.kind === "test" ? " (test)" : ""}`;
    select.options[index] ??= make("option");
    const label = waiting ? `${text} · ${waiting} waiting` : text;
    if (select.options[index].text !== label) select.options[index].text = label;
  });
  select.selectedIndex = questions.indexOf(question);
  const all = cards(question);
  const left = all.filter((card) => isWaiting(card[0])).length;
  Object.assign(element("progress"), { max: all.length, value: all.length - left });
  const position = all.findIndex((card) => card.includes(state.card[0])) + 1;
  element("left").textContent = `${position} of ${all.length}, ${left} to mark`;
  element("saved").textContent = store.status();
  element("failure").hidden = !store.failure();
  element("failure-text").textContent = store.failure();
}

function drawWho() {
  const { card, question } = state;
  const [answer] = card;
  const names = state.showNames || state.student ? card.map((a) => state.names.get(a.key)) : null;
  const who = names?.join(", ") ??
    (card.length > 1 ? `${card.length} students` : `Student ${answer.key.slice(0, 5)}`);
  element("who").textContent = card.length > 1 ? `The same answer, marked once: ${who}` : who;
  const differs = card.some((each) => each.evidence !== answer.evidence);
  element("evidence-title").textContent = question.kind === "test"
    ? "The test"
    : differs
    ? "One student's plots and output. The others' differ: press S to see each"
    : "Their plots and output, as run for grading";

  const { given, waiting, request, rivals } = answer.decision;
  const notes = [...answer.notes];
  if (request) notes.push(`Regrade request: ${request}`);
  if (rivals.length) notes.push("Two markers differ. Choose a mark, or give another.");
  if (waiting && !request && !rivals.length && score(given, question) !== null) {
    notes.push(
      "The work or its question has changed since it was marked. The old mark is on view.",
    );
  }
  element("notes").replaceChildren(...notes.map((note) => make("p", { className: "note" }, note)));
}

/** Marks that could be given in place of the one in force. */
export function alternatives() {
  const [answer] = state.card;
  const { given, rivals } = answer.decision;
  const offers = rivals.map((rival) => ({ from: `${rival.marker}'s mark`, given: rival.given }));
  if (answer.question.kind === "test" && score(given, answer.question) !== null) {
    offers.push({ from: "the test's mark", given: { ...given, ticks: [], adjustment: null } });
  }
  if (scoreInForce(answer) === null) {
    const twin = answer.question.answers.find((a) => a.same === answer.same && !isWaiting(a));
    if (twin) offers.push({ from: "the mark of an identical answer", given: twin.decision.given });
  }
  return offers;
}

function described(given) {
  const { question, card: [answer] } = state;
  const numbers = tickedItems(given, question).map((i) => question.scheme.items.indexOf(i) + 1);
  const parts = [
    score(given, question) ?? answer.version.auto_score ?? "no mark",
    numbers.length ? ` (ticks: ${numbers.join(", ")})` : "",
    given.comment ? `, “${given.comment}”` : "",
  ];
  return parts.join("");
}

function drawScore() {
  const { question, card: [answer] } = state;
  const { given } = answer.decision;
  const mark = scoreInForce(answer);
  element("score").textContent = `${mark ?? "–"} / ${question.points}`;
  element("score").className = isWaiting(answer) ? "waiting" : "";
  const style = { dateStyle: "medium", timeStyle: "short" };
  const when = answer.time ? `, ${new Date(answer.time).toLocaleString([], style)}` : "";
  const isByPerson = score(given, question) !== null;
  element("by").textContent = mark === null
    ? "Not marked"
    : isByPerson
    ? `by ${answer.marker}${when}`
    : "automatic";

  const choices = alternatives().map((offer, index) => {
    const label = ` Take ${offer.from}: ${described(offer.given)}`;
    const button = make("button", {}, index ? "" : make("kbd", {}, "T"), label);
    Object.assign(button.dataset, { key: "t", index });
    return button;
  });
  if (answer.decision.waiting && mark !== null) {
    choices.unshift(make("button", {}, make("kbd", {}, "Y"), ` Keep ${described(given)}`));
    choices[0].dataset.key = "y";
  }
  element("choices").replaceChildren(...choices);
}

function drawItems() {
  const { question, card: [answer] } = state;
  const { items, html, revision, rivals } = question.scheme;
  const { given } = answer.decision;
  const rendered = new Map(html);
  const focused = [...element("items").children].indexOf(document.activeElement);
  element("items").replaceChildren(...items.map((item, index) => {
    const words = rendered.has(item.text)
      ? make("span", { innerHTML: rendered.get(item.text) })
      : make("span", {}, item.text);
    const points = make("b", {}, `${item.points > 0 ? "+" : ""}${item.points}`);
    const button = make("button", {}, make("kbd", {}, index < 9 ? index + 1 : "·"), words, points);
    button.ariaPressed = given.ticks.includes(item.id);
    button.title = `Students see: ${item.for_students || `Item ${index + 1} of the mark scheme`}`;
    Object.assign(button.dataset, { key: "tick", index });
    return button;
  }));
  element("items").children[focused]?.focus();

  const isWritten = question.kind === "written";
  const total = rounded(items.reduce((sum, item) => sum + Math.max(item.points, 0), 0));
  const unworded = items.filter((item) => !item.for_students).length;
  const notes = [
    given.adjustment && tickedItems(given, question).length &&
    `The typed mark adds ${given.adjustment} to the ticks.`,
    !isWritten && "Press M to type a mark.",
    isWritten && !items.length && "There are no items yet. Press E to make some.",
    items.length && total < question.points && `The items add up to only ${total}.`,
    unworded &&
    `Students will see only a number for ${count(unworded, "item")}. Press E to add words.`,
    revision && "The mark scheme has changed in the source. Press E to take the new one.",
    rivals.length && "Two markers changed the same item. Press E to see both.",
  ];
  element("scheme-note").textContent = notes.filter(Boolean).join("\n");
  document.querySelector("[data-key=e]").disabled = !isWritten;
}

/** Comments used before that have each of these words. */
export function drawBank(typed = "") {
  const words = typed.toLowerCase().split(/\s+/);
  const found = usedComments(state.question)
    .filter((comment) => words.every((word) => comment.toLowerCase().includes(word)));
  const option = (comment) => make("div", { role: "option", title: comment }, comment);
  element("bank").replaceChildren(...found.slice(0, MOST_COMMENTS).map(option));
}
