// Draws a flame graph's frames. Those with room for a label are elements. The others, of which there can be
// thousands, share one shape for each colour, which a browser draws many times faster.
import {fill, h, svg} from '../core/dom.js';

export const FLAME_ROW_HEIGHT = 22;
const NARROWEST_LABEL = 28;
const LETTER_WIDTH = 7;
const NARROW_FRAME_TONES = 4;

/** @typedef {import('../core/branch.js').Branch} Branch */
/** @typedef {import('./flame_layout.js').Placed} Placed */
/** @typedef {{zoomed: Branch, cursor: Branch, painter: import('./flame.js').Painter}} FlameState */

/**
 * @param {{left: number, width: number}} span
 * @param {number} depth
 */
function frameBox({left, width}, depth) {
  return `left:${left * 100}%;width:${width * 100}%;top:${depth * FLAME_ROW_HEIGHT}px`;
}

/**
 * Drops the type from a Type.Method that does not fit. Invoke, MoveNext and constructors keep it: alone they say nothing.
 * @param {string} name
 * @param {number} pixels
 */
function fitted(name, pixels) {
  return name.length * LETTER_WIDTH <= pixels ? name : name.replace(/^[\w+`]+\.(?!Invoke$|MoveNext$|\.)/, '');
}

/**
 * @param {Placed} placed
 * @param {FlameState} state
 * @param {number} pixels The graph's width.
 */
function frameElement(placed, {zoomed, cursor, painter}, pixels) {
  const {branch} = placed;
  const {kind, tone} = branch.parent ? painter.paint(branch) : {kind: 'root', tone: 0};
  const frame = h('div', {
    'class': `frame ${kind}${branch.depth < zoomed.depth ? ' above' : ''}${branch === cursor ? ' cursor' : ''}`,
    'role': 'treeitem', 'aria-level': branch.depth + 1, 'style': `${frameBox(placed, branch.depth)};--tone:${tone.toFixed(2)}`,
  });
  const room = placed.width * pixels;
  if (room < NARROWEST_LABEL) return frame;
  const name = branch.parent ? painter.label(branch) : 'All';
  const figure = room > 4 * NARROWEST_LABEL ? painter.figure(branch) : '';
  const figureFits = room > (name.length + figure.length) * LETTER_WIDTH + 12;
  return fill(frame, h('span', null, fitted(name, room)), figureFits && h('small', null, figure));
}

/**
 * @param {Placed[]} frames
 * @param {FlameState} state
 * @param {number} pixels
 */
function narrowFrameShapes(frames, {painter}, pixels) {
  /** @type {Map<string, {kind: string, tone: number, boxes: string[]}>} */
  const shapes = new Map();
  for (const {branch, left, width} of frames) {
    const paint = painter.paint(branch);
    const [kind, tone] = [paint.kind, Math.round(paint.tone * NARROW_FRAME_TONES) / NARROW_FRAME_TONES];
    const shape = shapes.get(kind + tone) ?? {kind, tone, boxes: []};
    const [x, across] = [Math.round(left * pixels), Math.round(width * pixels) - 1];
    shape.boxes.push(`M${x},${branch.depth * FLAME_ROW_HEIGHT}h${across}v${FLAME_ROW_HEIGHT - 1}h${-across}z`);
    shapes.set(kind + tone, shape);
  }
  return svg('svg.narrow-frames', {'aria-hidden': true},
    Array.from(shapes.values(), ({kind, tone, boxes}) => svg('path', {class: kind, style: `--tone:${tone}`, d: boxes.join('')})));
}

/** @param {Placed} placed */
function undrawnChildren({branch, rest}) {
  return rest && h('div.too-narrow', {title: 'Frames too narrow to draw. Zoom in to see them.', style: frameBox(rest, branch.depth + 1)});
}

/**
 * @param {Placed[]} frames
 * @param {FlameState} state
 * @param {number} pixels The graph's width.
 */
export function drawFrames(frames, state, pixels) {
  const isElement = (/** @type {Placed} */ {branch, width}) => width * pixels >= NARROWEST_LABEL || branch === state.cursor;
  return [
    narrowFrameShapes(frames.filter((placed) => !isElement(placed)), state, pixels),
    ...frames.filter(isElement).map((placed) => frameElement(placed, state, pixels)),
    ...frames.map(undrawnChildren),
  ];
}
