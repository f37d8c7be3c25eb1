// How functions and threads look in a flame graph or a table.
import {HIDDEN_STACK} from '../core/call_tree.js';
import {PRUNED_FRAME, isOwn} from '../core/data.js';
import {h} from '../core/dom.js';
import {counted, showPercent, showWeight} from '../core/format.js';
import {rootMeaning} from '../core/paths.js';
import {CATEGORIES, categoryClass} from './categories.js';
import {toneOf} from './flame.js';

/** @typedef {import('../core/data.js').Report} Report */
/** @typedef {import('../core/data.js').Profile} Profile */
/** @typedef {import('../core/data.js').Func} Func */
/** @typedef {import('../core/branch.js').Branch} Branch */

const INLINED_REMARK = 'Inlined: the JIT compiled this function into its caller.';
/** @type {Record<string, string>} */
const SPECIAL_FRAMES = {
  [PRUNED_FRAME]: 'Frames left out to keep the page small. The innermost function is kept, and so is the innermost of yours.',
  '[stack cut]': 'The runtime recorded only the innermost frames of this stack.',
  '[unknown]': 'The recording has no name for this code.',
  '[outside your code]': 'Stacks without a frame of your own code.',
};

/**
 * What a Branch's `func` stands for.
 * @param {Report} report
 * @param {number} func
 * @param {string[]} [threads]
 * @returns {Func}
 */
export function functionAt(report, func, threads = []) {
  const name = func === HIDDEN_STACK ? '[outside your code]' : threads[~func];
  return report.functions[func] ?? {name, short_name: name, module: '', signature: '', file: null, line: null, category: 'unknown'};
}

/** @param {Func} func */
function namespaceOf({name, display = name, short_name: short}) {
  return display.endsWith(short) ? display.slice(0, -short.length).replace(/\.$/, '') : '';
}

/**
 * Type.Method, then its namespace more quietly.
 * @param {Func} func
 */
export function functionName(func) {
  return h('span', {title: `${func.name}  ${func.signature}`.trim()},
    h(isOwn(func) ? 'b' : 'span', null, func.short_name), ' ', h('small', null, namespaceOf(func)));
}

/**
 * Each way in which the page writes a function's name.
 * @param {Func} func
 */
export function spellingsOf(func) {
  return [func.name, func.display ?? '', `${func.short_name} ${namespaceOf(func)}`];
}

/**
 * The classes that make a frame stand out or recede.
 * @param {((func: number) => boolean) | null} isMatch Null when nothing is searched for.
 * @param {number | null} chosen
 */
export function frameEmphasis(isMatch, chosen) {
  return (/** @type {number} */ func) => `${!isMatch ? '' : isMatch(func) ? 'hit' : 'miss'} ${func === chosen ? 'chosen' : ''}`;
}

/**
 * @typedef {object} PainterOptions
 * @property {number} whole The weight that percentages are of.
 * @property {(func: number) => string} [emphasis]
 * @property {import('../core/selection.js').SelectedRow[] | null} [invertedRows] In an inverted graph, the function table.
 */

/**
 * In an inverted graph, a frame's width is the self weight of the function at the top of its tower.
 * @param {Branch} branch
 * @param {import('../core/selection.js').SelectedRow[]} rows
 * @param {(weight: number, share?: number) => string} figure
 * @param {(branch: Branch) => string} label
 * @returns {[string, string][]}
 */
function invertedFigures(branch, rows, figure, label) {
  const innermost = branch.path.find((step) => step.func >= 0) ?? branch;
  if (innermost !== branch) return [['Self of', label(innermost)], ['Called this way', figure(branch.weight)]];
  const row = branch.depth === 1 && rows.find(({func}) => func === branch.func);
  if (!row) return [['Self', figure(branch.weight)]];
  return [['Self', figure(row.self, row.self_share)], ['Total', (row.isLowerBound ? '≥ ' : '') + figure(row.total, row.total_share)]];
}

/**
 * @param {Report} report
 * @param {Profile} profile
 * @param {PainterOptions} options
 * @returns {import('./flame.js').Painter}
 */
export function profilePainter(report, profile, {whole, emphasis, invertedRows}) {
  const funcOf = (/** @type {Branch} */ branch) => functionAt(report, branch.func, profile.threads);
  const label = (/** @type {Branch} */ branch) => funcOf(branch).short_name;
  const isRoot = (/** @type {Branch} */ branch) => profile.metric === 'retained' && branch.depth === 1;
  const figure = (/** @type {number} */ weight, share = weight / (whole || 1)) =>
    `${showWeight(profile.unit, weight)} · ${showPercent(share)}`;
  return {
    label,
    figure: (branch) => figure(branch.weight),
    paint(branch) {
      const {name, category} = funcOf(branch);
      const isHeading = branch.func < 0 || isRoot(branch);
      const kind = isHeading ? 'root' : category === 'unknown' && name.startsWith('[') ? 'special' : categoryClass(category);
      return {kind: `${name === PRUNED_FRAME ? 'special' : kind}${branch.inlined ? ' inlined' : ''} ${emphasis?.(branch.func) ?? ''}`, tone: toneOf(name)};
    },
    describe(branch) {
      if (!branch.parent || branch.func < 0) return [branch.parent ? label(branch) : 'All', [['Total', figure(branch.weight)]]];
      const {name, display = name, module, category} = funcOf(branch);
      /** @type {[string, string][]} */
      const figures = invertedRows ? invertedFigures(branch, invertedRows, figure, label) :
        [['Total', figure(branch.weight)], ['Self', figure(branch.self)]];
      if (module) figures.push(['Module', module]);
      if (display !== name) figures.push(['Compiled as', name]);
      const job = name.startsWith('[') ? CATEGORIES[category]?.meaning : undefined;
      return [display, figures, branch.inlined ? INLINED_REMARK : SPECIAL_FRAMES[name] ?? (isRoot(branch) ? rootMeaning(name) : job)];
    },
  };
}

/**
 * What was left out of a profile to keep the page small, in sentences.
 * @param {Profile} profile
 */
export function omissions({left_out: {pruned, threads, functions, types, lines}, total}) {
  const rows = Object.entries({function: functions, type: types, line: lines}).flatMap(([noun, count]) => count ? counted(count, noun) : []);
  return [
    pruned && `To keep the page small, stacks with ${showPercent(pruned / total)} of the total have frames shortened to ` +
      `${PRUNED_FRAME}. Self figures stay exact, and so do totals unless they are marked “≥”.`,
    threads && `To keep the page small, ${counted(threads, 'thread')} are shown as one.`,
    rows.length && `To keep the page small, the lightest rows are left out: ${rows.join(', ')}.`,
  ].flatMap((sentence) => sentence || []);
}
