// What a marker can do.

import { ask, editItems, notify, suggest } from "./dialogs.js";
import { alternatives, make, redraw, show, tell } from "./draw.js";
import {
  cards,
  element,
  isWaiting,
  rounded,
  score,
  scoreInForce,
  state,
  tickedItems,
  upcoming,
} from "./state.js";

const onView = () => state.card[0].decision;

function setDecisions(card, decisions) {
  card.forEach((answer, index) => {
    const marker = state.store.data.marker;
    Object.assign(answer, { decision: decisions[index], marker, time: Date.now() });
  });
  state.store.save(card);
  redraw();
}

function decide(decision) {
  const { card, question } = state;
  state.undo.push({ card, decisions: card.map((answer) => answer.decision) });
  setDecisions(card, card.map(() => decision));
  if (!decision.waiting) state.lastGiven.set(question, decision.given);
}

/** Giving a mark settles whatever the answer was waiting for. */
function give(change) {
  const given = { ...onView().given, ...change };
  given.ticks = tickedItems(given, state.question).map((item) => item.id).sort();
  const waiting = (score(given, state.question) ?? state.card[0].version.auto_score) === null;
  const { request, rivals } = waiting ? onView() : { request: "", rivals: [] };
  decide({ given, waiting, request, rivals });
}

export function tick(index) {
  const item = state.question.scheme.items[index];
  if (!item) return tell(`There is no item ${index + 1}. Press M to type a mark.`);
  const { ticks } = onView().given;
  const others = ticks.filter((id) => id !== item.id);
  give({ ticks: ticks.includes(item.id) ? others : [...ticks, item.id], adjustment: null });
}

export function giveAll() {
  const { scheme: { items }, points } = state.question;
  const earning = items.filter((item) => item.points > 0);
  const total = rounded(earning.reduce((sum, item) => sum + item.points, 0));
  // Items that add up to more are alternatives, which cannot all have been met.
  if (total && total <= points) give({ ticks: earning.map((item) => item.id), adjustment: null });
  else give({ ticks: [], adjustment: points });
}

export function giveNone() {
  give({ ticks: [], adjustment: 0 });
}

export async function typeMark() {
  const { question } = state;
  const read = (text) => /^\d*[.,]?\d+$/.test(text) ? Number(text.replace(",", ".")) : NaN;
  const fault = (text) => read(text) <= question.points ? "" : `Type 0 to ${question.points}.`;
  const reply = await ask(`Mark, out of ${question.points}`, fault);
  if (reply === null) return;
  const ticked = tickedItems(onView().given, question);
  give({ adjustment: rounded(ticked.reduce((rest, item) => rest - item.points, read(reply))) });
}

export function comment(text) {
  const decision = onView();
  if (text === decision.given.comment) return;
  decide({ ...decision, given: { ...decision.given, comment: text } });
}

export function keep() {
  if (!onView().waiting || scoreInForce(state.card[0]) === null) return;
  give({});
}

export function takeAlternative(index = 0) {
  const offer = alternatives()[index];
  if (offer) give(offer.given);
}

export function repeatLast() {
  const last = state.lastGiven.get(state.question);
  if (last) give(last);
  else tell("You have not marked an answer to this question yet.");
}

export async function requestRegrade() {
  if (state.card.length > 1) return tell("Several students gave this answer. Press F to find one.");
  const request = await ask("The student's reason for asking for a regrade");
  if (request) decide({ ...onView(), request, waiting: true });
}

function setItems(question, items) {
  question.scheme = { ...question.scheme, items, revision: null, rivals: [] };
  state.store.save([question]);
  redraw();
}

export async function changeItems() {
  const { question } = state;
  const items = question.kind === "written" && await editItems(question);
  if (!items) return;
  state.undo.push({ question, items: question.scheme.items });
  setItems(question, items);
}

export function undo() {
  const step = state.undo.pop();
  if (!step) return tell("There is nothing to undo.");
  if (step.items) {
    setItems(step.question, step.items);
    return tell(`The items of ${step.question.key} are as they were.`);
  }
  setDecisions(step.card, step.decisions);
  if (step.card !== state.card) goTo(step.card);
}

function goTo(card) {
  state.student = null;
  show(card);
}

export function nextUnmarked() {
  const { value: card } = upcoming().next();
  if (card) return goTo(card);
  if (state.card.some(isWaiting)) return tell("This is the only one left.");
  const step = state.store.isLive
    ? "Press Ctrl+C in the terminal"
    : "Press W, and send the file back";
  tell(`Everything is marked. ${step}.`);
}

export function step(by) {
  const all = cards(state.question);
  const card = all[all.findIndex((each) => each.includes(state.card[0])) + by];
  if (card) goTo(card);
  else tell(`This is the ${by > 0 ? "last" : "first"} answer to this question.`);
}

const byStudent = (answer) => state.names.get(answer.key) === state.student;

/** After Find, this stays with that student. */
export function openQuestion(question) {
  const theirs = state.student && question.answers.find(byStudent);
  const all = cards(question);
  if (theirs) show([theirs]);
  else goTo(all.find((card) => isWaiting(card[0])) ?? all[0]);
}

export function stepQuestion(by) {
  const { questions, question } = state;
  openQuestion(questions.at((questions.indexOf(question) + by) % questions.length));
}

export function oneByOne() {
  const [answer] = state.card;
  if (!state.apart.delete(answer.same)) state.apart.add(answer.same);
  goTo(cards(state.question).find((card) => card.includes(answer)));
}

export async function toggleNames() {
  state.names ??= await state.store.names();
  state.showNames = !state.showNames;
  redraw();
}

export async function findStudent() {
  // The box opens first, or the name's letters would be taken for marking keys.
  const reply = ask("Part of a name, or an id");
  state.names ??= await state.store.names();
  const everyone = [...new Set(state.names.values())].sort();
  suggest(everyone);
  const typed = (await reply)?.toLowerCase();
  if (!typed) return;
  const alike = everyone.filter((name) => name.toLowerCase().includes(typed));
  const isExact = (name) =>
    name.toLowerCase() === typed || name.toLowerCase().endsWith(`(${typed})`);
  const found = alike.some(isExact) ? alike.filter(isExact) : alike;
  if (!found.length) return tell("No one with work to mark has that name.");
  if (found.length > 1) return tell(`Which one? ${found.slice(0, 8).join(", ")}`);
  [state.student] = found;
  openQuestion([state.question, ...state.questions].find((each) => each.answers.some(byStudent)));
}

export async function showNotebook() {
  notify(make("div", { innerHTML: await state.store.notebook(state.card[0]) }));
}

export function saveToFile() {
  const { data, forFile } = state.store;
  const content = new Blob([JSON.stringify(forFile())], { type: "application/json" });
  const download = `${data.assignment}-${data.marker}-marks.json`;
  make("a", { href: URL.createObjectURL(content), download }).click();
  redraw();
}

export async function showCrossed(answer) {
  const text = "Someone else marked an answer at the same time as you. Nothing has been lost. " +
    "Press Esc to see it.";
  element("ask").close(); // its reply would go to another answer
  await notify(text);
  goTo(cards(answer.question).find((card) => card.includes(answer)));
}

export async function showRefusal(text) {
  await notify(`${text} Press Esc to load it again.`);
  location.reload();
}
