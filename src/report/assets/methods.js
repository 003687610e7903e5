// The methods and their references.
"use strict";

function methodsSection() {
  const { paragraphs, citations } = results.methods;
  const text = [...paragraphs, "References", ...citations].join("\n\n");
  const saveText = () => save("methods", "txt", new Blob([`${text}\n`], { type: "text/plain" }));
  return card({ title: "Shape analysis", buttons: button("Save text", saveText) },
    box("prose",
      paragraphs.map((paragraph) => html("p", {}, paragraph)),
      html("h3", {}, "References"),
      citations.map((citation) => html("p", { class: "citation" }, citation))));
}
