// The files that have hot lines or leaks, and one of them in full.
import {linesBySelf} from '../core/data.js';
import {fill, h, keepingFocus} from '../core/dom.js';
import {baseName, counted, showPercent, showWeight} from '../core/format.js';
import {metricLabel, profilesOf} from '../core/metrics.js';
import {adjust, fragment, indexSetting} from '../core/state.js';
import {leakMarks} from '../widgets/leak_marks.js';
import {listing, revealCurrentLine} from '../widgets/listing.js';
import {DEFAULT_LAYERS, bar, footnote, missing} from '../widgets/parts.js';

/** @typedef {import('../core/data.js').Report} Report */
/** @typedef {import('../core/data.js').Profile} Profile */
/** @typedef {{names: string[], profiles: Profile[], marks: import('../widgets/leak_marks.js').LeakMark[]}} Layers Those switched on. */

/**
 * The share of a profile that is charged to each file's lines.
 * @param {Profile} profile
 */
function fileShares(profile) {
  /** @type {Map<string, number>} */
  const shares = new Map();
  for (const {file, self} of profile.lines) shares.set(file, (shares.get(file) ?? 0) + self / profile.total);
  return shares;
}

/**
 * @param {string[]} names The layers that are switched on.
 * @param {string} layer
 * @param {string} label
 */
function layerSwitch(names, layer, label) {
  const isOn = names.includes(layer);
  const switched = isOn ? names.filter((other) => other !== layer) : [...names, layer];
  return h(`button.toggle.layer.${layer}`,
    {'aria-pressed': isOn, 'data-key': layer, 'click': () => adjust({layers: switched.join('.') || 'none'})}, h('i'), label);
}

class SourceBrowser {
  #files = h('nav.card.files', {'aria-label': 'Files'});
  #pane = h('section.card', {id: 'source'});
  element = h('div.sidebar', null, this.#files, this.#pane);

  /** @param {Report} report */
  constructor(report) {
    this.report = report;
    this.marks = leakMarks(report.heap);
    this.profiles = profilesOf(report).filter((profile) => profile.lines.length);
    this.shares = new Map(this.profiles.map((profile) => [profile, fileShares(profile)]));
  }

  /** @param {URLSearchParams} state */
  update(state) {
    const names = state.get('layers')?.split('.') ?? DEFAULT_LAYERS;
    const profiles = this.profiles.filter((profile) => names.includes(profile.metric));
    const layers = {names, profiles, marks: names.includes('leaks') ? this.marks : []};
    const paths = this.#pathsByShare(profiles.at(0) ?? this.profiles.at(0));
    const path = state.get('file') ?? paths[0];
    const firstMarked = [...profiles.flatMap(linesBySelf), ...layers.marks].find((place) => place.file === path);
    keepingFocus(this.element, () => {
      fill(this.#files, paths.map((file) => this.#fileLink(file, file === path, layers, state)));
      fill(this.#pane, this.#contents(path, indexSetting(state, 'line', 2 ** 31) ?? firstMarked?.line ?? null, layers));
    });
    revealCurrentLine(this.#pane);
  }

  /**
   * @param {Profile | undefined} profile
   * @param {string} path
   */
  #shareOf(profile, path) {
    return (profile && this.shares.get(profile)?.get(path)) ?? 0;
  }

  /** @param {Profile | undefined} profile */
  #pathsByShare(profile) {
    return this.report.sources.map((source) => source.path).sort((a, b) => this.#shareOf(profile, b) - this.#shareOf(profile, a));
  }

  /**
   * @param {string} file
   * @param {boolean} isShown
   * @param {Layers} layers
   * @param {URLSearchParams} state
   */
  #fileLink(file, isShown, {profiles, marks}, state) {
    const badges = marks.filter((mark) => mark.file === file).length;
    const href = fragment({view: 'source', file, layers: state.get('layers')});
    return h('a', {href, 'title': file, 'aria-current': isShown || null, 'data-key': file},
      h('b', null, baseName(file)), profiles.map((profile) => this.#fileShare(profile, file)),
      badges > 0 && h('small.leak-count', null, counted(badges, 'leak badge')));
  }

  /**
   * @param {Profile} profile
   * @param {string} file
   */
  #fileShare(profile, file) {
    const share = this.#shareOf(profile, file);
    const amount = profile.unit === 'ns' ? showPercent(share) : showWeight(profile.unit, share * profile.total);
    return share > 0 && h('span.share', {title: 'Charged to the lines of this file'},
      h('small', null, metricLabel(this.report, profile.metric)), bar(share, profile.metric), h('span', null, amount));
  }

  /**
   * @param {string} path
   * @param {number | null} current
   * @param {Layers} layers
   */
  #contents(path, current, {names, profiles, marks}) {
    const switches = [
      ...this.profiles.map(({metric}) => layerSwitch(names, metric, metricLabel(this.report, metric))),
      this.marks.length > 0 && layerSwitch(names, 'leaks', 'Leaks'),
    ];
    return [
      h('header', null, h('h2', null, baseName(path)), h('span.caption.path', null, path), h('span.spacer'), h('div.tools', null, switches)),
      listing(this.report, path, {profiles: profiles.filter((profile) => this.shares.get(profile)?.has(path)), marks, current}),
      footnote('A line’s share includes what it calls. A leak badge marks the line that builds or declares the type.'),
    ];
  }
}

/**
 * @param {Report} report
 * @returns {import('../main.js').View}
 */
export function sourceView(report) {
  if (report.sources.length) return new SourceBrowser(report);
  const advice = missing('No source lines',
    'Lines need the portable PDBs of the build that ran. A tracelift recording holds them; for a bare capture, name their folder.',
    'tracelift report app.nettrace --symbols bin/Release/net8.0 --source . -o report.html');
  return {element: h('section.card', null, advice), update() {}};
}
