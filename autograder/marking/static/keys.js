// Starts the page, and ties keys and clicks to actions.

import {
  changeItems,
  comment,
  findStudent,
  giveAll,
  giveNone,
  keep,
  nextUnmarked,
  oneByOne,
  openQuestion,
  repeatLast,
  requestRegrade,
  saveToFile,
  showCrossed,
  showNotebook,
  showRefusal,
  step,
  stepQuestion,
  takeAlternative,
  tick,
  toggleNames,
  typeMark,
  undo,
} from "./actions.js";
import { drawBank, redraw, tell } from "./draw.js";
import { liveStore } from "./live.js";
import { offlineStore } from "./offline.js";
import { count, document, element, isWaiting, load, state } from "./state.js";

const commentBox = element("comment");

/** The answer, and once that is at its end, the output below it. */
function scroll(by) {
  const answer = element("answer-pane");
  const before = answer.scrollTop;
  answer.scrollBy(0, by);
  if (answer.scrollTop === before) element("evidence-pane").scrollBy(0, by);
}

const MARKING = {
  tick,
  a: giveAll,
  0: giveNone,
  m: typeMark,
  c: () => commentBox.focus(),
  y: keep,
  t: takeAlternative,
  ".": repeatLast,
};
const MOVING = {
  Enter: nextUnmarked,
  ArrowRight: () => step(1),
  ArrowLeft: () => step(-1),
  ArrowDown: () => scroll(120),
  ArrowUp: () => scroll(-120),
  "]": () => stepQuestion(1),
  "[": () => stepQuestion(-1),
  u: undo,
  s: oneByOne,
  z: () => document.body.classList.toggle("is-zoomed"),
  e: changeItems,
  w: saveToFile,
};
const LIVE_ONLY = { n: toggleNames, f: findStudent, r: requestRegrade, o: showNotebook };
// Where the focus is on one of these, the key has its usual meaning.
const LEFT_TO = { Enter: "button, a", ArrowUp: "select, section", ArrowDown: "select, section" };

function actionFor(key) {
  const available = { ...MOVING, ...state.isShown && MARKING, ...state.store.isLive && LIVE_ONLY };
  return available[key];
}

async function perform(action, index) {
  tell("");
  try {
    await action(index);
  } catch (error) {
    tell(error.message);
  }
}

function onKey(event) {
  const { target } = event;
  if (document.querySelector("dialog[open]") || target === commentBox) return;
  let key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const isShortcut = event.metaKey || event.ctrlKey !== event.altKey; // both together are AltGr
  if (isShortcut && key !== "z") return;
  if (isShortcut) key = "u";
  if (key in LEFT_TO && target.matches(LEFT_TO[key])) return;
  if (key === "Escape") return target.blur();

  const isNumber = /^[1-9]$/.test(key);
  const action = actionFor(isNumber ? "tick" : key);
  if (!action) return;
  event.preventDefault();
  if (event.repeat && !key.startsWith("Arrow")) return;
  if (target.matches("button, select")) target.blur(); // so that Enter means "next" again
  perform(action, isNumber ? key - 1 : undefined);
}

function onCommentKey(event) {
  const options = [...element("bank").children];
  const at = options.findIndex((option) => option.ariaSelected === "true");
  const isAtEnd = commentBox.selectionEnd === commentBox.value.length;
  if ((event.key === "ArrowDown" && isAtEnd) || (event.key === "ArrowUp" && at >= 0)) {
    const next = Math.min(at + (event.key === "ArrowDown" ? 1 : -1), options.length - 1);
    options.forEach((option, index) => option.ariaSelected = index === next);
  } else if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    if (at >= 0) commentBox.value = options[at].textContent;
    commentBox.blur();
  } else if (event.key === "Escape") commentBox.blur();
  else return;
  event.preventDefault();
}

function listen() {
  const saveComment = () => comment(commentBox.value.trim());
  const hasDraft = () => document.activeElement === commentBox;
  document.addEventListener("keydown", onKey);
  commentBox.onkeydown = onCommentKey;
  commentBox.oninput = () => drawBank(commentBox.value);
  commentBox.onblur = saveComment;
  document.addEventListener("visibilitychange", () => hasDraft() && saveComment());
  addEventListener("beforeunload", () => hasDraft() && saveComment(), { capture: true });

  // A click must not leave the focus on a button, where Enter would press it again.
  document.addEventListener("mousedown", (event) => {
    if (event.target.closest("[data-key], #bank")) event.preventDefault();
  });
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-key]");
    if (target.matches("#bank div")) {
      commentBox.value = target.textContent;
      saveComment();
    }
    if (button || target.matches("#bank div")) commentBox.blur();
    const action = button && actionFor(button.dataset.key);
    if (action) perform(action, Number(button.dataset.index ?? 0));
  });
  element("question").onchange = ({ target }) =>
    openQuestion(state.questions[target.selectedIndex]);
}

async function start() {
  const packet = JSON.parse(element("packet").textContent);
  const events = { redraw, tell, crossed: showCrossed, refused: showRefusal };
  state.store = packet ? offlineStore(packet, events) : await liveStore(events);
  const { questions, marker, left_out: leftOut } = state.store.data;
  load(questions);
  state.store.restore?.();
  element("marker").textContent = `Marking as ${marker}`;
  if (!questions.length) return tell("Nothing is ready to mark. Run `autograder grade`.");
  listen();
  openQuestion(questions.find((each) => each.answers.some(isWaiting)) ?? questions[0]);
  if (leftOut) {
    tell(`Left out until \`autograder grade\` has run: ${count(leftOut, "submission")}.`);
  }
}

perform(start);
