/** Builds elements. Strings always become text, so nothing built here can carry markup. */

const SVG = "http://www.w3.org/2000/svg";
const ICONS = new URL("../icons.svg", import.meta.url);

/** `on…` attributes are listeners. Attributes and children that are absent or false are left out. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) {
      node.addEventListener(name.slice(2), value);
    } else if (value !== undefined && value !== null && value !== false) {
      node.setAttribute(name, value === true ? "" : value);
    }
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  const use = document.createElementNS(SVG, "use");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  use.setAttribute("href", `${ICONS}#${name}`);
  svg.append(use);
  return svg;
}

/** A double click's second half can land on whatever the first half put there, so it is ignored. */
export function button(attributes, onPress, ...children) {
  const onclick = (event) => {
    if (event.detail <= 1) onPress();
  };
  return element("button", { type: "button", onclick, ...attributes }, ...children);
}

export function iconButton(name, label, onPress) {
  return button({ class: "icon-button", "aria-label": label, title: label }, onPress, icon(name));
}
