// Whose code ran, or which of the runtime's jobs: the colours of frames, and the split of a whole profile.
import {h} from '../core/dom.js';
import {showPercent, showWeight} from '../core/format.js';
import {legend} from './parts.js';

/** @type {Record<string, {label: string, meaning: string}>} */
export const CATEGORIES = {
  own: {label: 'Your code', meaning: 'The assemblies that you build.'},
  package: {label: 'Packages', meaning: 'Libraries from NuGet.'},
  framework: {label: 'Framework', meaning: 'The libraries of .NET, and FSharp.Core.'},
  gc: {label: 'GC', meaning: 'Collecting garbage. Allocating less shortens it.'},
  allocation: {label: 'Allocation', meaning: 'Getting and clearing the memory for new objects.'},
  jit: {label: 'JIT', meaning: 'Compiling methods.'},
  loader: {label: 'Loader', meaning: 'Loading assemblies and types.'},
  exceptions: {label: 'Exceptions', meaning: 'Throwing and catching exceptions.'},
  runtime: {label: 'Other runtime', meaning: 'The rest of the runtime’s own code.'},
  native: {label: 'Native', meaning: 'Native libraries outside the runtime.'},
  kernel: {label: 'Kernel', meaning: 'The operating system.'},
  unknown: {label: 'Unknown', meaning: 'The recording has no name for this code.'},
};
const RUNTIME_JOBS = ['gc', 'allocation', 'jit', 'loader', 'exceptions', 'runtime'];

/**
 * The class that colours a category.
 * @param {string} category
 */
export function categoryClass(category) {
  return RUNTIME_JOBS.includes(category) ? `runtime in-${category}` : ['own', 'package'].includes(category) ? category : `framework in-${category}`;
}

/**
 * The colours and marks that a profile's flame graph uses.
 * @param {import('../core/data.js').Report} report
 * @param {import('../core/data.js').Profile} profile
 */
export function frameLegend({functions}, {tree, metric}) {
  const used = new Set(tree.functions.slice(1).map((func) => categoryClass(functions[func].category).split(' ')[0]));
  const labels = {own: metric === 'retained' ? 'Your types' : 'Your code', package: 'Packages', framework: 'Framework', runtime: 'Runtime'};
  const entries = Object.entries(labels).filter(([kind]) => used.has(kind));
  return legend(tree.inlined.length ? [...entries, ['inlined', 'Inlined']] : entries);
}

/**
 * A bar of the whole profile by category, with each part's share.
 * @param {import('../core/data.js').Profile} profile
 */
export function categorySplit({categories, total, unit, metric}) {
  const parts = categories.map(({name, self}) => {
    const {label, meaning} = CATEGORIES[name] ?? {label: name, meaning: ''};
    return {label, kind: categoryClass(name), share: self / total, title: `${label}: ${showWeight(unit, self)}. ${meaning}`};
  });
  return h(`div.split.${metric}`, {id: 'categories'},
    h('div.parts', {'aria-hidden': true}, parts.map(({kind, share, title}) => h('i', {class: kind, title, style: `flex-grow:${share}`}))),
    h('span.legend', null, parts.map(({kind, label, share, title}) =>
      h('span', {class: kind, title}, h('i'), `${label} `, h('b', null, showPercent(share))))));
}
