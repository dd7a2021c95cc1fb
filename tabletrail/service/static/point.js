// Turns a click on a stored page into the selector of a list's records, or into an example for a tagger.
"use strict";

const stored = find("[data-stored]");
const form = find(".pointing form");
let candidates = [];

const classesOf = (box) => box.dataset.class.split(" ").filter(Boolean);
const textOf = (text) => text.replace(/\s+/g, " ").trim();

// The classes that it shares with nearly all of its like: `item`, and not `odd` or `item-7`.
function sharedClasses(box) {
  const siblings = [...box.parentElement.children].filter((other) => other.dataset.tag === box.dataset.tag);
  const count = (name) => siblings.filter((other) => classesOf(other).includes(name)).length;
  const most = Math.max(...classesOf(box).map(count));
  return classesOf(box).filter((name) => count(name) === most && most > siblings.length * 0.6);
}

// Its own step, below its ancestors up to the nearest that has a class or an id.
function stepsTo(record) {
  const steps = [{ tag: record.dataset.tag, classes: sharedClasses(record) }];
  for (let box = record.parentElement; box !== stored; box = box.parentElement) {
    const classes = classesOf(box).slice(0, 1);
    const id = classes.length ? "" : box.dataset.id;
    steps.unshift({ tag: box.dataset.tag, classes, id });
    if (classes.length || id) break;
  }
  return steps;
}

const onTheSite = ({ tag, classes, id }) => [tag, ...classes].join(".") + (id ? `#${id}` : "");
const inTheCopy = ({ tag, classes, id }) =>
  `[data-tag="${tag}"]` + classes.map((name) => `[data-class~="${name}"]`).join("") + (id ? `[data-id="${id}"]` : "");
const matching = (steps) => [...stored.querySelectorAll(steps.map(inTheCopy).join(" > "))];

// Each list that the box lies in, from the inside out. Those whose records have several parts come first.
function listsAround(box) {
  const lists = [];
  for (; box.parentElement !== stored; box = box.parentElement) {
    let steps = stepsTo(box);
    const records = matching(steps);
    // The record's classes alone also fit pages that nest it otherwise.
    if (steps.at(-1).classes.length && matching(steps.slice(-1)).length === records.length) steps = steps.slice(-1);
    const isRepeated = records.filter((record) => record.parentElement === box.parentElement).length > 1;
    if (isRepeated) lists.push({ css: steps.map(onTheSite).join(" > "), records, isRich: box.children.length > 1 });
  }
  return lists.sort((a, b) => b.isRich - a.isRich);
}

function clearMarks() {
  for (const box of stored.querySelectorAll(".picked")) box.classList.remove("picked");
}

function showList() {
  const { css, records } = candidates[0] ?? { css: "", records: [] };
  clearMarks();
  for (const record of records) record.classList.add("picked");
  form.css.value = css;
  find("[data-picked]").textContent = css ? `${records.length} records are marked.` : "Nothing around that repeats.";
  find("[data-wider]").disabled = candidates.length < 2;
}

function addExample(box) {
  const rows = find("[data-examples]");
  let row = [...rows.children].find((each) => !each.querySelector("[name=value]").value);
  if (!row) {
    row = rows.appendChild(rows.firstElementChild.cloneNode(true));
    row.querySelector("[name=field]").value = "";
  }
  row.querySelector("[name=value]").value = textOf(getSelection().toString()) || textOf(box.textContent);
  row.querySelector("[name=field]").focus({ preventScroll: true });
  box.classList.add("picked");
}

stored.addEventListener("click", ({ target }) => {
  if (!target.dataset.tag) return;
  if (form.aim?.value === "field") return addExample(target);
  candidates = listsAround(target);
  showList();
});

form.addEventListener("change", ({ target }) => target.name === "aim" && clearMarks());

find("[data-wider]").addEventListener("click", () => {
  candidates.push(candidates.shift());
  showList();
});

// Enter would press the first button, which belongs to lists.
find("[data-examples]")?.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
