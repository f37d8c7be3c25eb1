// A flame graph with its root at the top. The setting `zoom` holds the functions on the way to the widest frame.
import {assign, fill, h, onWidth} from '../core/dom.js';
import {Branch} from '../core/stacks.js';
import {change, currentState} from '../core/state.js';
import {hideTooltip, showTooltip} from './tooltip.js';

const FLAME_ROW_HEIGHT = 22;
const NARROWEST_FRAME = 2;
const NARROWEST_LABEL = 28;
const MOST_FRAMES = 6000;
const WIDE_FRAME = 0.08;
const LETTER_WIDTH = 7;

export const FLAME_HELP = 'Double-click a frame to zoom. Arrow keys move, Space zooms and Esc zooms out.';

/**
 * What the frames mean.
 * @typedef {object} Painter
 * @property {(branch: Branch) => string} label
 * @property {(branch: Branch) => string} figure Follows the label where there is room.
 * @property {(branch: Branch) => {kind: string, tone: number}} paint Classes, and a strength from 0 to 1.
 * @property {(branch: Branch) => [string, [string, string][], string?]} describe A tooltip's title, figures and remark.
 * @property {(branch: Branch) => void} [choose]
 */

/** @typedef {{branch: Branch, left: number, width: number, crowd?: number}} Placed */

/**
 * The frames that are wide enough to see, row by row, in fractions of the graph's width. A frame's `crowd` is
 * the width of its children that are not, which come last.
 * @param {Branch} zoomed
 * @param {number} narrowest
 */
function placeFrames(zoomed, narrowest) {
  /** @type {Placed[]} */
  const placed = [];
  for (let branch = /** @type {Branch | null} */ (zoomed); branch; branch = branch.parent) {
    placed.push({branch, left: 0, width: 1});
  }
  placed.reverse();
  for (let next = zoomed.depth; next < placed.length && placed.length <= MOST_FRAMES; next++) {
    let left = placed[next].left;
    for (const branch of placed[next].branch.children) {
      const width = branch.weight / zoomed.weight;
      if (!(width >= narrowest)) break;
      placed.push({branch, left, width});
      left += width;
    }
    const {branch, left: start} = placed[next];
    placed[next].crowd = (branch.weight - branch.self) / zoomed.weight - (left - start);
  }
  return placed;
}

/**
 * @param {number} left
 * @param {number} width
 * @param {number} depth
 */
function frameBox(left, width, depth) {
  return `left:${left * 100}%;width:${width * 100}%;top:${depth * FLAME_ROW_HEIGHT}px`;
}

/**
 * Where Type.Method does not fit, the method says more, unless it is one that every closure or class has.
 * @param {string} name
 * @param {number} pixels
 */
function fitted(name, pixels) {
  return name.length * LETTER_WIDTH <= pixels ? name : name.replace(/^[\w+`]+\.(?!Invoke$|MoveNext$|\.)/, '');
}

/**
 * A stable strength for a name, so that neighbours differ.
 * @param {string} name
 */
export function toneOf(name) {
  let hash = 0;
  for (let at = 0; at < name.length; at++) hash = (hash * 31 + name.charCodeAt(at)) % 1009;
  return hash / 1009;
}

/** @param {string} label */
export function flameGraph(label) {
  const canvas = h('div.frames', {'role': 'tree', 'tabindex': 0, 'aria-label': label});
  const reset = h('button.reset', {click: () => zoomTo(root)}, 'Reset zoom');
  const scroller = h('div.scroller', null, canvas);
  const element = h('div.flame', null, scroller, reset);
  let root = Branch.root([]);
  let zoomed = root;
  let cursor = root;
  let pixels = 0;
  /** @type {Painter} */
  let painter;
  /** @type {Map<Branch, HTMLElement>} */
  const elements = new Map();
  /** @type {WeakMap<EventTarget, Branch>} */
  const branches = new WeakMap();

  /** @param {Branch} branch */
  function zoomTo(branch) {
    hideTooltip();
    change({zoom: branch.path.map((step) => step.func).join('_')});
    canvas.focus({preventScroll: true});
  }

  function paint() {
    for (const [branch, frame] of elements) {
      const {kind, tone} = branch.parent ? painter.paint(branch) : {kind: 'root', tone: 0};
      frame.className = `frame ${kind}${branch.depth < zoomed.depth ? ' above' : ''}${branch === cursor ? ' cursor' : ''}`;
      frame.style.setProperty('--tone', tone.toFixed(2));
    }
  }

  function draw() {
    if (!pixels) return;
    let placed = placeFrames(zoomed, NARROWEST_FRAME / pixels);
    for (let least = NARROWEST_FRAME * 2; placed.length > MOST_FRAMES && least < pixels; least *= 2) {
      placed = placeFrames(zoomed, least / pixels);
    }
    elements.clear();
    const crowds = [];
    let rows = 0;
    for (const {branch, left, width, crowd = 0} of placed) {
      const name = branch.parent ? painter.label(branch) : 'All';
      const room = width * pixels;
      const figure = room > 4 * NARROWEST_LABEL ? painter.figure(branch) : '';
      const frame = h('div', {
        'role': 'treeitem', 'aria-level': branch.depth + 1, 'style': frameBox(left, width, branch.depth),
      }, room >= NARROWEST_LABEL && h('span', null, fitted(name, room)),
      room > (name.length + figure.length) * LETTER_WIDTH + 12 && h('small', null, figure));
      elements.set(branch, frame);
      branches.set(frame, branch);
      const isCrowded = crowd * pixels >= NARROWEST_FRAME;
      if (isCrowded) {
        crowds.push(h('div.crowd', {
          title: 'Frames too narrow to draw. Zoom in to see them.',
          style: frameBox(left + width - branch.self / zoomed.weight - crowd, crowd, branch.depth + 1),
        }));
      }
      rows = Math.max(rows, branch.depth + (isCrowded ? 2 : 1));
    }
    if (!elements.has(cursor)) cursor = zoomed;
    canvas.style.height = `${rows * FLAME_ROW_HEIGHT}px`;
    // A thin, deep tower scrolls instead of pushing the rest of the page down. Half a row shows that there is more.
    const deepestWide = placed.findLast((frame) => frame.width >= WIDE_FRAME)?.branch.depth ?? 0;
    scroller.style.setProperty('--wanted', `${Math.max(10.5, deepestWide + 4.5) * FLAME_ROW_HEIGHT}px`);
    paint();
    fill(canvas, [...elements.values()], crowds);
  }

  /** @param {Branch | null | undefined} branch */
  function moveCursor(branch) {
    const frame = branch && elements.get(branch);
    if (!branch || !frame) return;
    const [title, figures] = painter.describe(branch);
    cursor = branch;
    canvas.querySelector('[id]')?.removeAttribute('id');
    assign(frame, {'id': `cursor-${label.replace(/\W/g, '')}`, 'aria-label': [title, ...figures.flat()].join(' ')});
    assign(canvas, {'aria-activedescendant': frame.id});
    paint();
    frame.scrollIntoView({block: 'nearest'});
    const box = frame.getBoundingClientRect();
    showTooltip({clientX: box.left, clientY: box.top + 8}, ...painter.describe(branch));
  }

  /** @param {number} step */
  function neighbour(step) {
    const row = [...elements.keys()].filter((branch) => branch.depth === cursor.depth);
    return row[row.indexOf(cursor) + step];
  }

  /** @type {Record<string, () => void>} */
  const keys = {
    'ArrowUp': () => moveCursor(cursor.parent),
    'ArrowDown': () => moveCursor(cursor.children.find((child) => elements.has(child))),
    'ArrowLeft': () => moveCursor(neighbour(-1)),
    'ArrowRight': () => moveCursor(neighbour(1)),
    'Enter': () => cursor.parent && painter.choose?.(cursor),
    ' ': () => zoomTo(cursor),
    'Escape': () => zoomTo(root),
  };

  /** @param {(branch: Branch, event: MouseEvent) => void} act */
  const onFrame = (act) => (/** @type {MouseEvent} */ event) => {
    const frame = /** @type {Element} */ (event.target).closest('.frame');
    const branch = frame && branches.get(frame);
    if (branch) act(branch, event);
    else hideTooltip();
  };
  assign(canvas, {
    click: onFrame((branch) => {
      cursor = branch;
      if (branch.parent) painter.choose?.(branch);
    }),
    dblclick: onFrame(zoomTo),
    mousemove: onFrame((branch, event) => showTooltip(event, ...painter.describe(branch))),
    mouseleave: hideTooltip,
    blur: hideTooltip,
    keydown: (/** @type {KeyboardEvent} */ event) => {
      if (!keys[event.key] || event.altKey || event.metaKey) return;
      event.preventDefault();
      keys[event.key]();
    },
  });
  onWidth(element, (width) => {
    pixels = width;
    draw();
  });

  return {
    element,
    /**
     * Frames are only repainted while the tree and the zoom stay the same.
     * @param {Branch} tree
     * @param {Painter} newPainter
     */
    update(tree, newPainter) {
      const zoom = currentState().get('zoom');
      const target = tree.descend(zoom ? zoom.split('_').map(Number) : []);
      const moved = target !== zoomed;
      [root, zoomed, painter] = [tree, target, newPainter];
      reset.hidden = zoomed === root;
      if (!moved) return paint();
      draw();
      scroller.scrollTop = (zoomed.depth - 3) * FLAME_ROW_HEIGHT;
    },
  };
}
