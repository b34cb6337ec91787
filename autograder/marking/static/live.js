// Saves each change to the server, and hears of other markers' changes.

import { changes, document, nextSerial, randomName, signature, state } from "./state.js";

const RETRY_MS = 2000;
const NEWS_MS = 2000;
const KEPT_PANES = 30;

async function request(path, query = {}, body = undefined) {
  const headers = { "X-Token": new URLSearchParams(location.search).get("token") };
  const options = { headers, body, method: body ? "POST" : "GET" };
  const response = await fetch(`${path}?${new URLSearchParams(query)}`, options).catch(() => {
    throw new Error("`autograder mark` does not answer. Is it still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

const json = async (...parts) => (await request(...parts)).json();

/** `events` has redraw(), tell(text), crossed(answer) and refused(text). */
export async function liveStore(events) {
  const data = await json("everything");
  const origin = randomName();
  const unsaved = new Map(); // from each answer or question to the serial of its last change
  const heard = new Map(); // other markers' changes that are not yet shown
  const panes = new Map();
  let isSending = false;
  let lastChange = 0;
  let failure = "";

  function unsavedChanges() {
    const items = [];
    const marks = [];
    for (const [subject, serial] of unsaved) {
      if (subject.scheme) {
        const { key: question, seenItems: was, scheme: { items: now } } = subject;
        items.push({ question, was, now, serial, saw_notes: true });
      } else {
        const { key: answer, version, seen: was, decision: now } = subject;
        marks.push({ answer, version, was, now, serial });
      }
    }
    return changes(data, origin, items, marks);
  }

  async function send() {
    if (isSending || !unsaved.size) return;
    isSending = true;
    const sent = new Map(unsaved);
    try {
      const reply = await json("save", {}, JSON.stringify(unsavedChanges()));
      for (const [subject, serial] of sent) {
        if (unsaved.get(subject) === serial) unsaved.delete(subject);
      }
      failure = "";
      takeReply(reply);
    } catch (error) {
      failure = error.message;
    }
    isSending = false;
    events.redraw();
    setTimeout(send, failure ? RETRY_MS : 0);
  }

  function takeReply({ answers, schemes, outcomes }) {
    takeSchemes(schemes);
    for (const row of answers) {
      const answer = state.answers.get(row.key);
      // After any other outcome, what is stored is someone else's and has not been seen.
      if (outcomes[row.key] === "SAVED") answer.seen = row.decision;
      if (unsaved.has(answer)) continue;
      const isAsWanted = signature(row.decision) === signature(answer.decision);
      const hasNewRival = row.decision.rivals.length > answer.decision.rivals.length;
      if (outcomes[row.key] === "SAVED" && !hasNewRival) Object.assign(answer, row);
      else if (!isAsWanted) {
        replaceAnswer(answer, row);
        events.crossed(answer);
      }
    }
    if (Object.values(outcomes).some((outcome) => ["CHANGED", "UNKNOWN"].includes(outcome))) {
      events.refused("Your last mark was not saved: that work has changed since this page loaded.");
    }
  }

  function takeSchemes(schemes) {
    for (const [key, scheme] of schemes) {
      const question = state.questions.find((each) => each.key === key);
      if (!question || unsaved.has(question)) continue;
      Object.assign(question, { scheme, seenItems: scheme.items });
    }
  }

  function replaceAnswer(answer, row) {
    if (signature(row.decision) !== signature(answer.decision)) {
      state.undo = state.undo.filter((step) => !step.card?.includes(answer));
    }
    // The version stays that of the work which this page shows.
    Object.assign(answer, { ...row, version: answer.version, seen: row.decision });
  }

  async function hearNews() {
    const asked = nextSerial();
    const wasIdle = !isSending;
    // Nothing is lost if this fails, and a save that fails is shown.
    const news = await json("news", { length: data.length }).catch(() => null);
    const isInUse = !wasIdle || lastChange > asked || document.querySelector("dialog[open]");
    if (news && !isInUse) {
      data.length = news.length;
      takeSchemes(news.schemes);
      for (const row of news.answers) heard.set(state.answers.get(row.key), row);
      if (heard.size || news.schemes.length) takeHeard();
    }
    setTimeout(hearNews, NEWS_MS);
  }

  /** The answer on view stays as it was seen, so that a mark for it cannot cross unawares. */
  function takeHeard() {
    for (const [answer, row] of heard) {
      const isNews = answer && !unsaved.has(answer);
      if (isNews && state.card.includes(answer)) {
        const isOthers = signature(row.decision) !== signature(answer.decision);
        if (isOthers) {
          events.tell("Someone else has just changed this answer's mark.");
          continue;
        }
      }
      if (isNews) replaceAnswer(answer, row);
      heard.delete(answer);
    }
    events.redraw();
  }

  setTimeout(hearNews, NEWS_MS);
  addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());

  return {
    data,
    isLive: true,
    save(subjects) {
      lastChange = nextSerial();
      for (const subject of subjects) {
        unsaved.set(subject, lastChange);
        heard.delete(subject);
      }
      send();
    },
    status: () => unsaved.size ? (failure ? "Not saved" : "Saving…") : "Saved",
    failure: () => failure && `Your last changes are not saved. ${failure} Trying again.`,
    forFile: unsavedChanges,
    panes({ key }) {
      if (!panes.has(key)) {
        const asked = json("panes", { answer: key });
        asked.catch(() => panes.delete(key));
        panes.set(key, asked);
        if (panes.size > KEPT_PANES) panes.delete(panes.keys().next().value);
      }
      return panes.get(key);
    },
    names: async () => new Map(Object.entries(await json("names"))),
    notebook: async ({ key }) => (await json("notebook", { answer: key })).html,
    file: async ({ key }, index) => (await request("file", { answer: key, index })).arrayBuffer(),
  };
}
