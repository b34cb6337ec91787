// Keeps each change in the browser, until the marker saves them all to a file.

import { changes, nextSerial, randomName, state } from "./state.js";

export function offlineStore(data, events) {
  const prefix = `autograder-mark/${data.class_id}/${data.marker}/`; // all files share one store
  const kept = new Map(); // a copy, which serves alone if the browser will store nothing
  let failure = "";

  function write(name, value) {
    kept.set(name, value);
    try {
      localStorage.setItem(prefix + name, JSON.stringify(value));
    } catch {
      failure = "This browser is not keeping your marks, so closing the tab would lose them.";
    }
  }

  function read() {
    try {
      for (const name of Object.keys(localStorage).filter((each) => each.startsWith(prefix))) {
        kept.set(name.slice(prefix.length), JSON.parse(localStorage.getItem(name)));
      }
    } catch {
      // The first write fails too, and says so.
    }
  }

  const nameOf = (subject) => `${subject.scheme ? "items" : "mark"}/${subject.key}`;
  const keptOf = (kind) => [...kept].filter(([name]) => name.startsWith(kind)).map(([, v]) => v);

  /** A newer page already holds what has been merged, and may hold a newer answer. */
  function unmerged(subject) {
    const change = kept.get(nameOf(subject));
    if (!change || change.serial <= (data.taken[subject.key][kept.get("origin")] ?? 0)) return null;
    if (subject.scheme) return change;
    const [then, now] = [change.version, subject.version];
    return then.answer === now.answer || (then.files && then.files === now.files) ? change : null;
  }

  function restore() {
    read();
    for (const question of state.questions) {
      question.scheme.items = unmerged(question)?.now ?? question.scheme.items;
      for (const answer of question.answers) {
        const change = unmerged(answer);
        if (!change) continue;
        Object.assign(answer, { decision: change.now, marker: data.marker, time: change.serial });
      }
    }
  }

  function save(subjects) {
    for (const subject of subjects) {
      const earlier = unmerged(subject);
      const serial = nextSerial(kept.get(nameOf(subject))?.serial);
      const { key, version } = subject;
      const change = subject.scheme
        ? { question: key, was: earlier?.was ?? subject.seenItems, now: subject.scheme.items }
        : { answer: key, version, was: earlier?.was ?? subject.seen, now: subject.decision };
      write(nameOf(subject), { ...change, serial });
    }
    write("is-in-file", false);
  }

  read();
  write("origin", kept.get("origin") ?? randomName());
  addEventListener("storage", () => { // the same page, in another tab
    restore();
    events.redraw();
  });
  addEventListener("beforeunload", (event) => {
    if (failure && kept.get("is-in-file") === false) event.preventDefault();
  });

  return {
    data,
    isLive: false,
    restore,
    save,
    status() {
      if (!kept.has("is-in-file")) return "";
      if (kept.get("is-in-file")) return "Saved to a file: send it back";
      return failure ? "Not saved" : "Kept in this browser";
    },
    failure: () => failure,
    forFile() {
      write("is-in-file", true);
      return changes(data, kept.get("origin"), keptOf("items/"), keptOf("mark/"));
    },
    panes({ key }) {
      const html = (pane) => data.panes[key][pane].map((index) => data.blocks[index]);
      return Promise.resolve({ answer: html("answer"), evidence: html("evidence") });
    },
  };
}
