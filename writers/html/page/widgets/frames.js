// How functions and threads look in a flame graph or a table.
import {h} from '../core/dom.js';
import {counted, showPercent, showWeight} from '../core/format.js';
import {FRAMEWORK_FRAME} from '../core/stacks.js';
import {toneOf} from './flame.js';

/** @type {Record<string, string>} */
const SPECIAL_FRAMES = {
  '[pruned]': 'Rare call paths, left out to keep the page small. Their innermost functions are kept.',
  '[stack cut]': 'The runtime recorded only the innermost frames of this stack.',
  '[unknown]': 'The recording has no name for this code.',
  '[framework]': 'Stacks without a frame of your own code.',
};

/**
 * Any frame of a Stack as a function.
 * @param {import('../core/data.js').Report} report
 * @param {string[]} threads
 * @param {number} frame
 * @returns {import('../core/data.js').Func}
 */
export function functionAt(report, threads, frame) {
  const name = frame === FRAMEWORK_FRAME ? '[framework]' : threads[~frame];
  return report.functions[frame] ?? {name, short_name: name, module: '', signature: '', file: null, line: null, own: false};
}

/**
 * @param {import('../core/data.js').Report} report
 * @param {import('../core/data.js').Profile} profile
 * @param {number} whole The weight that percentages are of.
 * @param {(frame: number) => string} emphasis Further classes.
 * @returns {import('./flame.js').Painter}
 */
export function profilePainter(report, profile, whole, emphasis) {
  const funcOf = (/** @type {{func: number}} */ branch) => functionAt(report, profile.threads, branch.func);
  const figure = (/** @type {number} */ weight) => `${showWeight(profile.unit, weight)} · ${showPercent(weight / (whole || 1))}`;
  return {
    label: (branch) => funcOf(branch).short_name,
    figure: (branch) => figure(branch.weight),
    paint(branch) {
      const {name, own} = funcOf(branch);
      const isLabel = branch.func < 0 || (profile.metric === 'retained' && branch.depth === 1);
      const kind = name.startsWith('[') ? 'special' : isLabel ? 'root' : own ? 'own' : 'framework';
      return {kind: `${kind} ${emphasis(branch.func)}`, tone: toneOf(name)};
    },
    describe(branch) {
      if (!branch.parent) return ['All', [['Total', figure(branch.weight)]]];
      const {name, module} = funcOf(branch);
      /** @type {[string, string][]} */
      const figures = [['Total', figure(branch.weight)], ['Self', figure(branch.self)]];
      return [name, module ? [...figures, ['Module', module]] : figures, SPECIAL_FRAMES[name]];
    },
  };
}

/**
 * Type.Method, then its namespace more quietly.
 * @param {import('../core/data.js').Func} func
 */
export function functionName(func) {
  const short = func.short_name;
  const namespace = func.name.endsWith(short) ? func.name.slice(0, -short.length).replace(/\.$/, '') : '';
  return [h(func.own ? 'b' : 'span', null, short), h('small', null, namespace)];
}

/**
 * What was left out of a profile to keep the page small, in sentences.
 * @param {import('../core/data.js').Profile} profile
 */
export function omissions({left_out: {pruned, threads, functions, types, lines}, total}) {
  const rows = Object.entries({function: functions, type: types, line: lines}).flatMap(([noun, count]) => count ? counted(count, noun) : []);
  return [
    pruned && `To keep the page small, the rarest call paths (${showPercent(pruned / total)} of the total) are shortened to ` +
      '[pruned] and their innermost function. Self figures stay exact, as does the unfiltered table; “≥” marks a lower bound.',
    threads && `To keep the page small, ${counted(threads, 'thread')} are shown as one.`,
    rows.length && `To keep the page small, the lightest rows are left out: ${rows.join(', ')}.`,
  ].flatMap((sentence) => sentence || []);
}
