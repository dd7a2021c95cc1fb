// Every page works without this. It adds the theme switch, live updates and keys.
"use strict";

const root = document.documentElement;
const find = (selector) => document.querySelector(selector);
const LIVE_MS = 700;

if (localStorage.theme) root.dataset.theme = localStorage.theme;

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = wanted;
  if (wanted === system) localStorage.removeItem("theme");
  else localStorage.theme = wanted;
}

// Changes only what differs, so that focus, selection and animations carry on.
function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  const isAlike = old.nodeType === Node.ELEMENT_NODE && old.nodeName === fresh.nodeName;
  if (!isAlike || old.childNodes.length !== fresh.childNodes.length) return old.replaceWith(fresh);
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  const pairs = [...old.childNodes].map((child, place) => [child, fresh.childNodes[place]]);
  for (const [child, other] of pairs) morph(child, other);
}

async function keepLive() {
  while (find("[data-live]")) {
    await new Promise((wake) => setTimeout(wake, LIVE_MS));
    if (document.hidden) continue;
    const reply = await fetch(location.href, { headers: { Accept: "text/html" } }).catch(() => null);
    if (!reply || reply.status >= 500) continue; // The service or its database may be restarting.
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (!page.querySelector("[data-live]")) return location.reload();
    morph(find("main"), page.querySelector("main"));
  }
}

function moveRow(step) {
  const rows = [...document.querySelectorAll("[data-rows] > :has(a)")];
  const now = rows.findIndex((row) => row.contains(document.activeElement));
  rows[now < 0 ? 0 : now + step]?.querySelector("a").focus();
}

const KEYS = {
  "/": () => find("[data-main]")?.focus(),
  "?": () => find("#keys").togglePopover(),
  "[": () => find("[rel=prev]")?.click(),
  "]": () => find("[rel=next]")?.click(),
  j: () => moveRow(1),
  k: () => moveRow(-1),
};
for (const digit of "123456789") KEYS[digit] = () => find(`.tabs a:nth-child(${digit})`)?.click();

// SQL that the user typed stays in the editor, as a comment below the example.
function useExample(sql) {
  const editor = find(".editor textarea");
  const isExample = "isExample" in editor.dataset && editor.value === editor.defaultValue;
  const typed = isExample ? "" : editor.value.trim();
  editor.value = typed ? `${sql}\n\n${typed.replace(/^(?!--|$)/gm, "-- ")}` : sql;
  editor.form.requestSubmit();
}

// Unlike scrollIntoView, this leaves the page itself where it is.
function centre(element, frame) {
  const [inner, outer] = [element.getBoundingClientRect(), frame.getBoundingClientRect()];
  const left = inner.right > outer.right ? inner.left - outer.left - Math.max(outer.width - inner.width, 0) / 2 : 0;
  frame.scrollBy(left, inner.top - outer.top - outer.height / 3);
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu === except;
}

addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, textarea, select");
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (event.key === "Enter" && hasModifier) find(".editor")?.requestSubmit();
  else if (event.key === "Escape") isTyping ? event.target.blur() : closeMenus();
  else if (!isTyping && !hasModifier && Object.hasOwn(KEYS, event.key)) {
    event.preventDefault();
    KEYS[event.key]();
  }
});

addEventListener("click", (event) => {
  closeMenus(event.target.closest(".menu summary")?.parentElement);
  if (event.target.closest("[data-theme-switch]")) switchTheme();
  const example = event.target.closest("[data-example]");
  if (example && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    useExample(new URL(example.href).searchParams.get("sql"));
  }
});

// Empty filters would only clutter the address.
addEventListener("formdata", ({ target, formData }) => {
  if (target.method === "get") for (const [name, value] of [...formData]) if (!value) formData.delete(name);
}, true);

addEventListener("DOMContentLoaded", () => {
  const zone = find("[data-own-zone]");
  if (zone) zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const traced = find(".marked")?.cells[find(".as-written mark")?.parentElement.cellIndex ?? 0];
  if (traced) centre(traced, traced.closest(".sheet"));
  traced?.scrollIntoView({ block: "nearest", inline: "nearest" });
  for (const link of document.querySelectorAll("nav.side [aria-current]")) centre(link, link.parentElement);
  keepLive();
});

// "Correct this column" leads to its relation's form.
addEventListener("load", () => find(":target .correct")?.toggleAttribute("open", true));
