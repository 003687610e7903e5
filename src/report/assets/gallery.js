// Every specimen's own mesh, a page at a time, so that thousands cost no more than a few.
"use strict";

const galleryPageSize = 24;

function galleryTile() {
  const view = new View();
  const text = html("figcaption");
  const node = html("figure", {}, stage && view.node, text);
  const show = (specimen, paint) => {
    node.hidden = !specimen;
    if (!specimen) return;
    node.classList.toggle("flagged", specimen.flagged);
    node.title = specimen.notes.join("; ");
    fill(text, specimenLink(specimen),
      caption(`misfit ${specimen.misfit.toFixed(2)}`, flagBadge(specimen),
        specimen.group && ` · ${specimen.group}`));
    view.show(specimen.name, () => specimenSurface(specimen), { paint });
  };
  return { node, show };
}

function gallerySection() {
  const shown = results.projection ? newSpecimens : specimens;
  const sortedBy = (key) => [...shown].sort((a, b) => compareText(a[key], b[key]));
  const orders = [
    { title: "Worst fit first", list: worstFirst.slice(0, shown.length) },
    { title: "Name", list: sortedBy("name") },
    results.groupBy && !results.projection && { title: results.groupBy, list: sortedBy("group") },
  ].filter(Boolean);
  const tiles = Array.from({ length: Math.min(galleryPageSize, shown.length) }, galleryTile);
  let page = 0;

  const orderMenu = menuOf("order", orders.map(({ title }) => title), () => turnTo(0));
  const search = html("input", { type: "search", name: "find", input: () => turnTo(0) });
  const coloured = checkbox("gallery-colours", "Corresponding colours", false, () => turnTo(page));
  const previous = button("Previous", () => turnTo(page - 1));
  const next = button("Next", () => turnTo(page + 1));
  const place = html("output", { class: "caption" });

  function turnTo(newPage) {
    page = newPage;
    const wanted = search.value.trim().toLowerCase();
    const found = orders[orderMenu.selectedIndex].list.filter(({ name, group }) =>
      [name, group].some((text) => text.toLowerCase().includes(wanted)));
    const first = page * galleryPageSize;
    const end = Math.min(first + galleryPageSize, found.length);
    const paint = coloured.input.checked ? Paint.places : Paint.bone;
    tiles.forEach((tile, i) => tile.show(found[first + i], paint));
    place.textContent = end > 0 ? `${first + 1}–${end} of ${found.length}` : "None found";
    previous.disabled = page === 0;
    next.disabled = end === found.length;
  }

  turnTo(0);
  const controls = box("controls", field("Order", orderMenu), field("Find a name or group", search),
    coloured.node, box("buttons", place, previous, next));
  return box("card", controls, box("gallery", tiles.map(({ node }) => node)), viewButtons());
}
