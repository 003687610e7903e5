// Builds elements and controls. Strings only ever become text nodes, so no name is read as markup.
"use strict";

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function withContent(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  for (const child of present(children)) node.append(child);
  return node;
}

/** An attribute whose value is a function is a listener. Children that are false are left out. */
function html(tag, attributes = {}, ...children) {
  return withContent(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return withContent(node, attributes, children);
}

function fill(node, ...children) {
  node.replaceChildren();
  withContent(node, {}, children);
}

const box = (className, ...children) => html("div", { class: className }, children);
const caption = (...children) => html("p", { class: "caption" }, children);
const button = (label, click) => html("button", { type: "button", click }, label);
const field = (label, control) => html("label", { class: "field" }, label, control);

function card({ title, note, buttons = [], className = "" }, ...content) {
  const heading = html("div", {}, html("h3", {}, title), caption(note));
  return box(`card ${className}`, html("header", {}, heading, buttons), content);
}

/** Keeps the chosen position if the new list reaches it. */
function setOptions(menu, labels, position = menu.selectedIndex) {
  fill(menu, labels.map((label) => html("option", {}, label)));
  menu.selectedIndex = Math.max(0, Math.min(position, labels.length - 1));
}

function menuOf(name, labels, change, position = 0) {
  const menu = html("select", { name, change });
  setOptions(menu, labels, position);
  return menu;
}

function checkbox(name, label, checked, change) {
  const input = html("input", { type: "checkbox", name, change });
  input.checked = checked;
  return { input, node: html("label", { class: "check" }, input, label) };
}

function slider(name, label, { min, max, step, value, format }, change) {
  const input = html("input", { type: "range", name, min, max, step, value });
  const output = html("output", {}, format(value));
  input.addEventListener("input", () => {
    output.textContent = format(input.valueAsNumber);
    change();
  });
  return { input, node: html("label", { class: "slider" }, label, input, output) };
}

/** Buttons of which one is pressed, at first the first. Calls `choose` with its position. */
function tabs(labels, choose) {
  const press = (chosen) => {
    buttons.forEach((node, i) => node.setAttribute("aria-pressed", i === chosen));
    choose(chosen);
  };
  const buttons = labels.map((label, i) => button(label, () => press(i)));
  press(0);
  return box("tabs", buttons);
}

/** A button that opens a specimen beside a typical one. */
function specimenLink(specimen) {
  if (!specimen.hasMesh) return specimen.name;
  const click = () => dispatchEvent(new CustomEvent("compare", { detail: specimen }));
  return html("button", { class: "link", title: specimen.name, click }, specimen.name);
}

const flagBadge = (specimen) => specimen.flagged && html("span", { class: "badge" }, "flagged");
