// Builds elements. Text only ever enters the page as text nodes and attribute values, never as markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>} Attributes */

/**
 * Spells out controls and direction overrides, which would otherwise hide or reorder text.
 * @param {string} text
 */
export function visible(text) {
  return text.replace(/(?!\t)[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code.padStart(4, '0')}` : `\\x${code.padStart(2, '0')}`;
  });
}

/**
 * Replaces an element's children.
 * @template {Element} E
 * @param {E} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) {
    if (child) element.append(typeof child === 'string' ? visible(child) : child);
  }
  return element;
}

/**
 * A function is a listener for the event of its name. The content security policy forbids a style
 * attribute, so `style` goes through the style sheet API.
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Attributes} attributes
 */
export function assign(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (name === 'style') element.style.cssText = String(value);
    else if (value === null || value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, visible(String(value)));
  }
  return element;
}

/**
 * @param {string} selector A tag and its classes, as in "td.number.dim".
 * @param {Attributes | null} [attributes]
 * @param {(Child | Child[])[]} children
 */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(' ');
  return fill(assign(element, attributes ?? {}), ...children);
}

/**
 * As `h`, for SVG.
 * @param {string} selector
 * @param {Attributes | null} [attributes]
 * @param {(Child | Child[])[]} children
 */
export function svg(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  element.classList.add(...classes);
  return fill(assign(element, attributes ?? {}), ...children);
}

/**
 * Calls `draw` whenever the element is shown at a new width.
 * @param {Element} element
 * @param {(width: number) => void} draw
 */
export function onWidth(element, draw) {
  let drawn = 0;
  new ResizeObserver(() => {
    const width = element.clientWidth;
    if (!width || width === drawn) return;
    drawn = width;
    requestAnimationFrame(() => draw(width));
  }).observe(element);
}

/**
 * Runs `change`, which rebuilds part of `parent`, and leaves the keyboard on the control with the same `data-key`.
 * @param {Element} parent
 * @param {() => void} change
 */
export function keepingFocus(parent, change) {
  const active = document.activeElement;
  const key = parent.contains(active) && active?.getAttribute('data-key');
  change();
  const again = key && parent.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (again instanceof HTMLElement) again.focus({preventScroll: true});
}
