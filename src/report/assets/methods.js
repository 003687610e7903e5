// The methods and their references.
"use strict";

function methodsSection() {
  const { paragraphs, citations } = results.methods;
  const text = [...paragraphs, "References", ...citations].join("\n\n");
  const saveText = () => save("methods", "txt", new Blob([`${text}\n`], { type: "text/plain" }));
  return box("row",
    card({ title: "Shape analysis", buttons: button("Save text", saveText), className: "major" },
      box("prose", paragraphs.map((paragraph) => html("p", {}, paragraph)))),
    card({ title: "References", className: "minor" },
      citations.map((citation) => html("p", { class: "citation" }, citation))));
}
