// Asking the marker for a line of text, showing a notice, and editing a question's items.

import { make } from "./draw.js";
import { element, randomName } from "./state.js";

/** Resolves to whether its form was submitted. That is heard at once, and closing only later. */
function opened(dialog) {
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onsubmit = () => resolve(true);
    dialog.onclose = () => dialog.open || resolve(false);
  });
}

/** `fault` says what is wrong with a reply, if anything. Resolves to null if it is cancelled. */
export async function ask(label, fault = () => "") {
  const input = element("ask-input");
  element("ask-label").textContent = label;
  suggest([]);
  input.value = "";
  input.oninput = () => input.setCustomValidity(fault(input.value.trim()));
  return await opened(element("ask")) ? input.value.trim() : null;
}

export function suggest(replies) {
  element("ask-options").replaceChildren(...replies.map((value) => make("option", { value })));
}

/** Enter does not close it, so a marker in full flow cannot pass it by. */
export function notify(content) {
  element("notice-body").replaceChildren(content);
  return opened(element("notice"));
}

function itemRow(item, question) {
  const row = element("editor-row").content.firstElementChild.cloneNode(true);
  const [points, text, forStudents, remove] = row.children;
  [row.dataset.id, points.value, text.value] = [item.id, item.points, item.text];
  forStudents.value = item.for_students;
  if (!item.text) { // a new item's words serve students too, until others are typed
    text.oninput = () => forStudents.value = text.value;
    forStudents.oninput = () => text.oninput = null;
  }
  const uses = question.answers.filter((a) => a.decision.given.ticks.includes(item.id)).length;
  remove.textContent = uses ? `Remove from ${uses}` : "Remove";
  remove.onclick = () => {
    row.remove();
    element("add-item").focus();
  };
  return row;
}

function editorNotes({ revision, rivals }, fill) {
  const notes = rivals.map(({ marker, item, is_removed: isRemoved }) => {
    const wish = isRemoved ? "removed" : `gave ${item.points} for`;
    const text = `${marker} ${wish} “${item.text}” (students see “${item.for_students}”).`;
    return make("p", { className: "note" }, `${text} Edit to agree, or save as it is.`);
  });
  if (revision) {
    const take = make("button", { type: "button", onclick: () => fill(revision) }, "Show it here");
    notes.push(make("p", { className: "note" }, "The source has a new mark scheme. ", take));
  }
  return notes;
}

/** Resolves to the new items, or to null. */
export async function editItems(question) {
  const [dialog, rows] = [element("editor"), element("editor-rows")];
  const fill = (items) => rows.replaceChildren(...items.map((item) => itemRow(item, question)));
  const add = () => {
    rows.append(itemRow({ id: randomName(), points: 1, text: "", for_students: "" }, question));
    rows.lastChild.children[1].focus();
  };
  fill(question.scheme.items);
  element("editor-notes").replaceChildren(...editorNotes(question.scheme, fill));
  element("add-item").onclick = add;
  element("cancel-items").onclick = () => dialog.close();
  dialog.onkeydown = (event) => {
    if (event.key !== "Enter" || !event.target.matches("textarea") || event.isComposing) return;
    event.preventDefault();
    element("save-items").click();
  };
  const closed = opened(dialog);
  if (!question.scheme.items.length) add();
  if (!await closed) return null;
  return [...rows.children].map(({ dataset: { id }, children: [points, text, forStudents] }) => ({
    id,
    points: points.valueAsNumber,
    text: text.value.trim(),
    for_students: forStudents.value.trim(),
  }));
}
