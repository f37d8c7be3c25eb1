// What fills the heap and what leaks, beside the paths that keep the chosen type alive.
import {wholeSnapshots} from '../core/data.js';
import {fill, h} from '../core/dom.js';
import {counted} from '../core/format.js';
import {revealInEditor} from '../core/host.js';
import {SNAPSHOT_COMMAND} from '../core/metrics.js';
import {amend, change} from '../core/state.js';
import {caption, card, footnote, missing, placeLink} from '../widgets/parts.js';
import {leakGraph, retentionGraph} from '../widgets/retention.js';
import {holderTable, leakTable, suspectTable, typeTable} from './memory_tables.js';

/** @typedef {import('../core/data.js').Heap} Heap */
/** @typedef {import('../core/data.js').HeapType} HeapType */
/** @typedef {import('../core/data.js').Leak} Leak */

/**
 * The setting `type` chooses a type, and `leak` a leak and with it its largest type. Without either, the first is chosen.
 * @param {Heap} heap
 * @param {URLSearchParams} state
 * @returns {{leak?: Leak, type?: HeapType}}
 */
function chosenInHeap({types, leaks, suspects, accumulations}, state) {
  if (state.has('type')) return {type: types.find(({name}) => name === state.get('type'))};
  const leak = leaks.find(({title}) => title === state.get('leak')) ?? leaks.at(0);
  return {leak, type: types[leak?.types[0] ?? suspects.at(0)?.type ?? accumulations.at(0)?.type ?? 0]};
}

/**
 * @param {HeapType} type
 * @param {{allocated_at: import('../core/data.js').Place[]} | undefined} growth
 */
function retentionHeader(type, growth) {
  const sites = [...new Map(growth?.allocated_at.map((site) => [`${site.file}:${site.line}`, site])).values()];
  return h('header', null, h('h2', {title: type.name}, `What keeps ${type.short_name} alive`), h('span.spacer'),
    sites.length > 0 && caption('Seen allocated at ', ...sites.flatMap((site, index) => [index > 0 && ', ', placeLink(site)])));
}

export class HolderPanel {
  #graph = h('section.card', {'id': 'retention', 'aria-label': 'Reference graph'});

  /** @param {Heap} heap */
  constructor(heap) {
    this.heap = heap;
    this.tables = {leaks: leakTable(heap), suspects: suspectTable(heap), holders: holderTable(heap), types: typeTable(heap)};
    this.element = h('div.holders.leaks', null,
      h('div.stack', null, this.#holdersCard(), this.#leaksCard(), this.#suspectsCard(), this.#typesCard()), this.#graph);
  }

  /** @param {URLSearchParams} state */
  update(state) {
    const {leak, type} = chosenInHeap(this.heap, state);
    this.#updateTables(leak, type);
    fill(this.#graph, type ? this.#paths(type, leak) : missing('No instance is alive', `The snapshot has no ${state.get('type') ?? 'objects'}.`));
    // In a narrow window the graph is below the tables.
    if (state.has('graph')) requestAnimationFrame(() => this.#graph.scrollIntoView({block: 'nearest'}));
    if (state.has('graph')) amend({graph: null});
  }

  /**
   * @param {Leak | undefined} leak
   * @param {HeapType | undefined} type
   */
  #updateTables(leak, type) {
    const {heap, tables} = this;
    const isOfType = (/** @type {{type: number}} */ row) => !leak && heap.types[row.type] === type;
    tables.leaks.update(heap.leaks, {isChosen: (row) => row === leak, choose: (row) => this.#choose({leak: row.title, type: null}, row)});
    tables.suspects.update(heap.suspects, {isChosen: isOfType, choose: (row) => this.#chooseType(heap.types[row.type], row.owner)});
    tables.holders.update(heap.accumulations, {isChosen: isOfType, choose: (row) => this.#chooseType(heap.types[row.type])});
    tables.types.update(heap.types, {sortedBy: 'bytes', isChosen: (row) => !leak && row === type, choose: (row) => this.#chooseType(row)});
  }

  /**
   * @param {HeapType} type
   * @param {import('../core/data.js').Place} [owner] Stands in for a type without a line.
   */
  #chooseType(type, owner) {
    this.#choose({type: type.name, leak: null}, type.file ? type : owner ?? type);
  }

  /**
   * In an editor, a click goes to the line. Otherwise it brings the graph into view.
   * @param {import('../core/state.js').Settings} settings
   * @param {import('../core/data.js').Place} place
   */
  #choose(settings, place) {
    change({...settings, graph: !revealInEditor(place)});
  }

  /**
   * @param {HeapType} type
   * @param {Leak | undefined} leak
   */
  #paths(type, leak) {
    const {heap} = this;
    if (leak) return [retentionHeader(type, leak), ...leakGraph(heap, leak)];
    const index = heap.types.indexOf(type);
    return [retentionHeader(type, heap.suspects.find((suspect) => suspect.type === index)),
      ...retentionGraph(heap, type, heap.leaks.find(({types}) => types.includes(index))?.holder)];
  }

  #leaksCard() {
    const {heap} = this;
    if (heap.leaks.length) return card('leaks', 'Leaks', caption('Each by the object that holds it'), this.tables.leaks.element);
    if (wholeSnapshots(heap) > 1) return card('leaks', 'Leaks', null, h('p.verdict-line', null, heap.verdict));
    return card('leaks', 'Leaks', null, missing('Growth needs two whole snapshots', 'This takes them on a timer:', SNAPSHOT_COMMAND));
  }

  #suspectsCard() {
    const {suspects, suspect_count: count} = this.heap;
    return suspects.length > 0 && card('suspects', 'Growing types', caption(`Over ${counted(wholeSnapshots(this.heap), 'snapshot')}`),
      this.tables.suspects.element,
      count > suspects.length && h('p.notice', null, `The page holds the first ${suspects.length} of ${counted(count, 'suspect')}.`));
  }

  #holdersCard() {
    return this.heap.accumulations.length > 0 &&
      card('accumulations', 'Largest holders', caption('Where a leak would collect'), this.tables.holders.element);
  }

  #typesCard() {
    const {shown, types, type_count: count} = this.heap;
    return card('heap-types', 'Live objects', caption(`In ${shown}`), this.tables.types.element,
      count > types.length && footnote(`The page holds ${types.length} of ${counted(count, 'type')}: the largest, and yours.`));
  }
}
