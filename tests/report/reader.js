// What a reader of the report does and sees, for page_test.py to call.
"use strict";

window.reader = {
  all: (selector) =>
    [...document.querySelectorAll(selector)].filter((node) => !node.closest("[hidden]")),
  control: (name) => document.querySelector(`[name=${name}]`),
  texts: (selector) => reader.all(selector).map((node) => node.textContent),
  scrollTo: (selector) => document.querySelector(selector).scrollIntoView(),

  isOnScreen(node) {
    const { top, bottom } = node.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  },

  /** Runs an action between two moments at which the page has nothing left to do. */
  async atRest(action) {
    const rest = async () => {
      const isBusy = () => reader.all("[aria-busy=true]").some(reader.isOnScreen);
      do {
        await Promise.all(keptArrays.values());
        await new Promise(requestAnimationFrame);
      } while (isBusy());
    };
    await rest();
    const result = await action();
    await rest();
    return result;
  },

  click(selector) {
    reader.all(selector)[0].dispatchEvent(new MouseEvent("click", { bubbles: true }));
  },

  press(within, text) {
    reader.all(`${within} button`).find((node) => node.textContent === text).click();
  },

  choose(name, text) {
    const menu = reader.control(name);
    [...menu.options].find((option) => option.text.includes(text)).selected = true;
    menu.dispatchEvent(new Event("change"));
  },

  /** For a slider or a text box. */
  enter(name, value) {
    reader.control(name).value = value;
    reader.control(name).dispatchEvent(new Event("input"));
  },

  /** The markup of `selector` under each option of a menu, which is then put back. */
  async eachChoice(name, selector) {
    const menu = reader.control(name);
    const markup = [];
    for (const position of [...[...menu.options].keys(), menu.selectedIndex]) {
      menu.selectedIndex = position;
      await reader.atRest(() => menu.dispatchEvent(new Event("change")));
      markup.push(document.querySelector(selector).outerHTML);
    }
    return markup.slice(0, -1);
  },

  centres: (selector) => reader.all(selector).map((node) => {
    const { x, y, width, height } = node.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  }),

  pictures: (within) => reader.all(`${within} canvas`).filter(reader.isOnScreen).map((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const pixels = new Uint32Array(data.buffer);
    return {
      covered: pixels.filter(Boolean).length / pixels.length,
      colours: new Set(pixels).size,
      checksum: pixels.reduce((sum, pixel) => (Math.imul(sum, 31) + pixel) | 0),
    };
  }),
};
