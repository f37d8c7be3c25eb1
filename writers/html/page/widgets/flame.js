// A flame graph with its root at the top. The setting `zoom` holds the functions on the way to the widest frame.
import {assign, fill, h, onWidth} from '../core/dom.js';
import {change, currentState} from '../core/state.js';
import {FLAME_ROW_HEIGHT, drawFrames} from './flame_frames.js';
import {placeFrames} from './flame_layout.js';
import {hideTooltip, showTooltip} from './tooltip.js';

// The graph is tall enough to show the frames that have this part of its width. Thinner towers scroll.
const WIDE_FRAME = 0.08;
// Rows are drawn only while they are in view, or this near to it.
const SPARE_ROWS = 3;

export const FLAME_HELP = 'Double-click a frame to zoom. Arrow keys move, Space zooms and Esc zooms out.';

/** @typedef {import('../core/branch.js').Branch} Branch */
/** @typedef {import('./flame_layout.js').Placed} Placed */
/**
 * What the frames mean.
 * @typedef {object} Painter
 * @property {(branch: Branch) => string} label
 * @property {(branch: Branch) => string} figure Follows the label where there is room.
 * @property {(branch: Branch) => {kind: string, tone: number}} paint Classes, and a strength from 0 to 1.
 * @property {(branch: Branch) => [string, [string, string][], string?]} describe A tooltip's title, figures and remark.
 * @property {(branch: Branch) => void} [choose]
 */

/**
 * A stable strength for a name, so that neighbours differ.
 * @param {string} name
 */
export function toneOf(name) {
  let hash = 0;
  for (let at = 0; at < name.length; at++) hash = (hash * 31 + name.charCodeAt(at)) % 1009;
  return hash / 1009;
}

export class FlameGraph {
  /** @type {{root: Branch, zoomed: Branch, cursor: Branch, painter: Painter}} */
  #shown = /** @type {any} */ ({});
  /** @type {Placed[][]} */
  #rows = [];
  /** @type {((func: number) => boolean) | null} The search to scroll to, once the width is known. */
  #sought = null;
  #drawnRows = {first: 0, end: 0};
  #pixels = 0;
  #canvas;
  #scroller;
  #reset;
  #cursorId;

  /** @param {string} label */
  constructor(label) {
    this.#cursorId = `cursor-${label.replace(/\W/g, '')}`;
    this.#canvas = h('div.frames', {
      'role': 'tree', 'tabindex': 0, 'aria-label': label, 'mouseleave': hideTooltip, 'blur': hideTooltip,
      // A click redraws the frames, after which a browser sends no dblclick event.
      'click': (event) => this.#onFrame(event, (branch) => event.detail === 2 ? this.#zoomTo(branch) : this.#choose(branch)),
      'mousemove': (event) => this.#onFrame(event, (branch) => showTooltip(event, ...this.#shown.painter.describe(branch))),
      'keydown': (event) => this.#onKey(event),
    });
    this.#scroller = h('div.scroller', {scroll: () => this.#drawIfNeeded()}, this.#canvas);
    this.#reset = h('button.reset', {click: () => this.#zoomTo(this.#shown.root)}, 'Reset zoom');
    this.element = h('div.flame', null, this.#scroller, this.#reset);
    onWidth(this.#canvas, (width) => {
      this.#pixels = width;
      this.#layOut();
      if (this.#sought) this.scrollToMatch(this.#sought);
    });
    new ResizeObserver(() => requestAnimationFrame(() => this.#drawIfNeeded())).observe(this.#scroller);
  }

  /**
   * @param {Branch} root
   * @param {Painter} painter
   */
  update(root, painter) {
    const zoom = currentState().get('zoom');
    const zoomed = root.descend(zoom ? zoom.split('_').map(Number) : []);
    const before = this.#shown;
    this.#shown = {root, zoomed, painter, cursor: zoomed === before.zoomed ? before.cursor : zoomed};
    this.#reset.hidden = zoomed === root;
    if (zoomed === before.zoomed) this.#draw();
    else this.#layOut(zoomed.depth === before.zoomed?.depth ? undefined : zoomed.depth - 3);
  }

  /**
   * Scrolls the widest frame of a wanted function into view.
   * @param {(func: number) => boolean} isWanted
   */
  scrollToMatch(isWanted) {
    this.#sought = this.#pixels ? null : isWanted;
    const widest = this.#matches(isWanted).at(0);
    if (widest) this.#scrollToRow(widest.depth);
  }

  /**
   * Moves the cursor to the next frame of a wanted function. If none is wide enough to draw, zooms to the heaviest.
   * @param {(func: number) => boolean} isWanted
   */
  goToNextMatch(isWanted) {
    const matches = this.#matches(isWanted);
    if (matches.length) return this.#moveCursor(matches[(matches.indexOf(this.#shown.cursor) + 1) % matches.length]);
    const heaviest = this.#shown.root.findHeaviest(isWanted);
    return heaviest ? this.#zoomTo(heaviest) : undefined;
  }

  /** @param {(func: number) => boolean} isWanted */
  #matches(isWanted) {
    return this.#rows.slice(1).flat().map((placed) => placed.branch).filter((branch) => isWanted(branch.func))
      .sort((a, b) => b.weight - a.weight);
  }

  /** @param {number} [topRow] The row to scroll to. */
  #layOut(topRow) {
    if (!this.#pixels || !this.#shown.root) return;
    const rows = this.#rows = placeFrames(this.#shown.zoomed, this.#pixels);
    const height = rows.length + Number(rows[rows.length - 1].some((placed) => placed.rest));
    const lastWideRow = rows.findLastIndex((row) => row.some((placed) => placed.width >= WIDE_FRAME));
    this.#canvas.style.height = `${height * FLAME_ROW_HEIGHT}px`;
    // Half a row shows that there is more below.
    this.#scroller.style.setProperty('--wanted', `${Math.max(10.5, lastWideRow + 4.5) * FLAME_ROW_HEIGHT}px`);
    if (topRow !== undefined) this.#scroller.scrollTop = topRow * FLAME_ROW_HEIGHT;
    this.#draw();
  }

  #rowsInView() {
    const {scrollTop, clientHeight} = this.#scroller;
    return {first: Math.floor(scrollTop / FLAME_ROW_HEIGHT), end: Math.ceil((scrollTop + clientHeight) / FLAME_ROW_HEIGHT)};
  }

  #drawIfNeeded() {
    const {first, end} = this.#rowsInView();
    if (first < this.#drawnRows.first || end > this.#drawnRows.end) this.#draw();
  }

  #draw() {
    const inView = this.#rowsInView();
    const {first, end} = this.#drawnRows = {first: Math.max(0, inView.first - SPARE_ROWS), end: inView.end + SPARE_ROWS};
    fill(this.#canvas, drawFrames(this.#rows.slice(first, end).flat(), this.#shown, this.#pixels));
  }

  /** @param {number} row */
  #scrollToRow(row) {
    const {first, end} = this.#rowsInView();
    if (row <= first || row >= end - 1) this.#scroller.scrollTop = (row - (end - first) / 2) * FLAME_ROW_HEIGHT;
    this.#drawIfNeeded();
  }

  /** @param {Branch | null | undefined} branch */
  #moveCursor(branch) {
    if (!branch || !this.#rows[branch.depth]?.some((placed) => placed.branch === branch)) return;
    this.#shown.cursor = branch;
    this.#scrollToRow(branch.depth);
    this.#draw();
    const frame = this.#canvas.querySelector('.cursor');
    if (frame) this.#announce(frame, this.#shown.painter.describe(branch));
  }

  /**
   * Describes the cursor's frame in a tooltip, and to a screen reader.
   * @param {Element} frame
   * @param {ReturnType<Painter['describe']>} description
   */
  #announce(frame, description) {
    const [title, figures] = description;
    frame.id = this.#cursorId;
    frame.ariaLabel = [title, ...figures.flat()].join(' ');
    assign(this.#canvas, {'aria-activedescendant': frame.id});
    frame.scrollIntoView({block: 'nearest'});
    const box = frame.getBoundingClientRect();
    showTooltip({clientX: box.left, clientY: box.top + 8}, ...description);
  }

  /** @param {number} step */
  #neighbour(step) {
    const {cursor} = this.#shown;
    const row = this.#rows[cursor.depth] ?? [];
    return row[row.findIndex((placed) => placed.branch === cursor) + step]?.branch;
  }

  /** @param {Branch} branch */
  #zoomTo(branch) {
    hideTooltip();
    change({zoom: branch.path.map((step) => step.func).join('_')});
    this.#canvas.focus({preventScroll: true});
  }

  /** @param {Branch} branch */
  #choose(branch) {
    this.#shown.cursor = branch;
    if (branch.parent) this.#shown.painter.choose?.(branch);
  }

  /**
   * @param {MouseEvent} event
   * @param {(branch: Branch) => void} act
   */
  #onFrame(event, act) {
    const box = this.#canvas.getBoundingClientRect();
    const x = (event.clientX - box.left) / box.width;
    const row = this.#rows[Math.floor((event.clientY - box.top) / FLAME_ROW_HEIGHT)];
    const branch = row?.find(({left, width}) => left <= x && x < left + width)?.branch;
    if (branch) act(branch);
    else hideTooltip();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const {root, cursor} = this.#shown;
    const act = {
      'ArrowUp': () => this.#moveCursor(cursor.parent),
      'ArrowDown': () => this.#moveCursor(cursor.children[0]),
      'ArrowLeft': () => this.#moveCursor(this.#neighbour(-1)),
      'ArrowRight': () => this.#moveCursor(this.#neighbour(1)),
      'Enter': () => this.#choose(cursor),
      ' ': () => this.#zoomTo(cursor),
      'Escape': () => this.#zoomTo(root),
    }[event.key];
    if (!act || event.altKey || event.metaKey) return;
    event.preventDefault();
    act();
  }
}
