// What is being marked, and what is on view.

export const state = {
  store: null, // where changes go: live.js or offline.js
  questions: [],
  answers: new Map(), // by key
  question: null,
  card: [], // the answers on view, which are identical and are marked as one
  isShown: false, // no key gives a mark before the answer can be seen
  student: null, // set by Find
  apart: new Set(), // identical answers that are being marked one by one
  names: null,
  showNames: false,
  undo: [],
  lastGiven: new Map(), // by question
};

export const { document } = globalThis; // the linter knows no browser
export const element = (id) => document.getElementById(id);
export const rounded = (number) => Math.round(number * 1e4) / 1e4;
export const count = (amount, noun) => `${amount} ${noun}${amount === 1 ? "" : "s"}`;
export const randomName = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

let lastSerial = 0;

/** The time, made to rise with every change. */
export function nextSerial(after = 0) {
  lastSerial = Math.max(Date.now(), lastSerial + 1, after + 1);
  return lastSerial;
}

export function load(questions) {
  state.questions = questions;
  for (const question of questions) {
    question.seenItems = question.scheme.items;
    for (const answer of question.answers) {
      Object.assign(answer, { question, seen: answer.decision });
      state.answers.set(answer.key, answer);
    }
  }
}

export function tickedItems(given, question) {
  return question.scheme.items.filter((item) => given.ticks.includes(item.id));
}

/** The same sum as `Given.score` in Python, which has the last word. */
export function score(given, question) {
  const ticked = tickedItems(given, question);
  if (!ticked.length && given.adjustment === null) return null;
  const sum = ticked.reduce((total, item) => total + item.points, given.adjustment ?? 0);
  return rounded(Math.min(Math.max(sum, 0), question.points));
}

export function scoreInForce(answer) {
  return score(answer.decision.given, answer.question) ?? answer.version.auto_score;
}

export function isWaiting(answer) {
  return answer.decision.waiting || scoreInForce(answer) === null;
}

export function signature({ given, waiting, request, rivals }) {
  return JSON.stringify([given.ticks, given.adjustment, given.comment, waiting, request, rivals]);
}

/** A question's answers, with those that are identical and marked alike as one. */
export function cards(question) {
  const groups = new Map();
  for (const answer of question.answers) {
    const likeness = answer.same + signature(answer.decision) + answer.notes;
    const name = state.apart.has(answer.same) ? answer.key : likeness;
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name).push(answer);
  }
  return [...groups.values()];
}

/** Those still to be marked, from the one after the card on view and on through each question. */
export function* upcoming() {
  const all = cards(state.question);
  const here = all.findIndex((card) => card.includes(state.card[0]));
  const waiting = (list) => list.filter((card) => isWaiting(card[0]));
  yield* waiting(all.slice(here + 1));
  yield* waiting(all.slice(0, Math.max(here, 0)));
  const index = state.questions.indexOf(state.question);
  for (
    const question of [...state.questions.slice(index + 1), ...state.questions.slice(0, index)]
  ) {
    if (question.answers.some(isWaiting)) yield* waiting(cards(question));
  }
}

/** The question's comments, the commonest first. */
export function usedComments(question) {
  const uses = new Map();
  for (const { decision: { given: { comment } } } of question.answers) {
    if (comment) uses.set(comment, (uses.get(comment) ?? 0) + 1);
  }
  return [...uses.keys()].sort((a, b) => uses.get(b) - uses.get(a));
}

/** As `Changes` in Python. A tick of an item that this marker has removed is left out. */
export function changes(data, origin, items, marks) {
  const current = marks.map((change) => {
    const question = state.answers.get(change.answer)?.question;
    if (!question) return change;
    const ticks = tickedItems(change.now.given, question).map((item) => item.id).sort();
    return { ...change, now: { ...change.now, given: { ...change.now.given, ticks } } };
  });
  const { assignment, class_id, marker } = data;
  return { format: 1, assignment, class_id, marker, origin, items, marks: current };
}
