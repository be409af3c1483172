// Makes an element. Children that are text stay text, and never become markup.
"use strict";
window.Hawksbill = {
  element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  },
};
