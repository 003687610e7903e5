// Fills the sections, and marks in the bar the one being read.
"use strict";

const runSections = {
  summary: summarySection,
  morphospace: morphospaceSection,
  shape: shapeSection,
  compare: compareSection,
  gallery: gallerySection,
  statistics: statisticsSection,
  run: runSection,
  methods: methodsSection,
};

const sectionBuilders = results.projection ? projectionSections : runSections;
for (const id of Object.keys(runSections).filter((name) => !sectionBuilders[name])) {
  for (const node of document.querySelectorAll(`#${id}, nav [href="#${id}"]`)) node.remove();
}

const readingLine = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) {
    document.querySelector(`nav [href="#${target.id}"]`).ariaCurrent = isIntersecting;
  }
}, { rootMargin: "-25% 0px -75%" });

viewpoint.reset();
for (const [id, build] of Object.entries(sectionBuilders)) {
  const section = document.getElementById(id);
  // A section that fails is reported on the console, and leaves the others standing.
  queueMicrotask(() => section.append(...present([build()])));
  readingLine.observe(section);
}
