// The page's one tooltip.
import {fill, h} from '../core/dom.js';

/** @type {HTMLElement | null} */
let tooltip = null;

/**
 * @param {{clientX: number, clientY: number}} point
 * @param {string} title
 * @param {[string, string][]} figures Labels and values.
 * @param {string} [remark]
 */
export function showTooltip(point, title, figures, remark) {
  tooltip ??= document.body.appendChild(h('div.tooltip', {role: 'tooltip'}));
  fill(tooltip, h('strong', null, title), definitions(figures), remark && h('p', null, remark)).hidden = false;
  const below = point.clientY + 18;
  const fits = below + tooltip.offsetHeight < innerHeight;
  tooltip.style.left = `${Math.max(8, Math.min(point.clientX + 12, innerWidth - tooltip.offsetWidth - 20))}px`;
  tooltip.style.top = `${fits ? below : point.clientY - tooltip.offsetHeight - 12}px`;
}

export function hideTooltip() {
  if (tooltip) tooltip.hidden = true;
}

/** @param {[string, string][]} pairs */
export function definitions(pairs) {
  return h('dl', null, pairs.flatMap(([term, value]) => [h('dt', null, term), h('dd', null, value)]));
}
