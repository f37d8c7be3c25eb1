// The files that have hot lines or leaks, and one of them in full.
import {linesBySelf, profileOf} from '../core/data.js';
import {fill, h, keepingFocus} from '../core/dom.js';
import {baseName, showPercent, showWeight} from '../core/format.js';
import {change, fragment, indexSetting} from '../core/state.js';
import {listing, revealCurrentLine} from '../widgets/listing.js';
import {bar, footnote, missing} from '../widgets/parts.js';
import {METRICS} from './profile.js';

const DEFAULT_LAYERS = 'cpu.alloc.leaks';

/**
 * The share of a profile that is charged to each file's lines.
 * @param {import('../core/data.js').Profile} profile
 */
function fileShares(profile) {
  /** @type {Map<string, number>} */
  const shares = new Map();
  for (const {file, self} of profile.lines) shares.set(file, (shares.get(file) ?? 0) + self / profile.total);
  return shares;
}

/**
 * @param {import('../core/data.js').Report} report
 * @returns {import('../main.js').View}
 */
export function sourceView(report) {
  if (!report.sources.length) {
    return {update() {}, element: h('section.card', null, missing('No source lines',
      'Lines need the portable PDBs of the build that ran. A tracelift recording holds them; for a bare capture, name their folder.',
      'tracelift report app.nettrace --symbols bin/Release/net8.0 --source . -o report.html'))};
  }
  const suspects = (report.heap?.suspects ?? []).filter((suspect) => suspect.badge && suspect.file);
  const layered = Object.keys(METRICS).flatMap((metric) => profileOf(report, metric) ?? []).filter((profile) => profile.lines.length);
  const shares = new Map(layered.map((profile) => [profile, fileShares(profile)]));
  const heaviness = (/** @type {string} */ path) => (layered.length && shares.get(layered[0])?.get(path)) || 0;
  const paths = report.sources.map((source) => source.path).sort((a, b) => heaviness(b) - heaviness(a));
  const [files, pane] = [h('nav.card.files', {'aria-label': 'Files'}), h('section.card', {id: 'source'})];
  const element = h('div.sidebar', null, files, pane);

  /** @param {URLSearchParams} state */
  function update(state) {
    const layers = (state.get('layers') ?? DEFAULT_LAYERS).split('.');
    const profiles = layered.filter((profile) => layers.includes(profile.metric));
    const leaks = layers.includes('leaks') ? suspects : [];
    const path = state.get('file') ?? paths[0];
    const firstMark = (/** @type {string} */ file) =>
      [...profiles.flatMap(linesBySelf), ...leaks].find((place) => place.file === file)?.line ?? null;

    const fileLink = (/** @type {string} */ file, /** @type {number} */ index) => {
      const count = leaks.filter((suspect) => suspect.file === file).length;
      return h('a', {
        'href': fragment({view: 'source', file, layers: state.get('layers')}), 'title': file,
        'aria-current': file === path || null, 'data-key': `file${index}`,
      }, h('b', null, baseName(file)), profiles.map((profile) => {
        const own = shares.get(profile)?.get(file) ?? 0;
        return own > 0 && h('span.share', {title: 'Charged to the lines of this file'}, h('small', null, METRICS[profile.metric].label),
          bar(own, profile.metric),
          h('span', null, profile.unit === 'ns' ? showPercent(own) : showWeight(profile.unit, own * profile.total)));
      }), count > 0 && h('small.leak-count', null, `${count} leak suspect${count > 1 ? 's' : ''}`));
    };
    const layerSwitch = (/** @type {string} */ layer, /** @type {string} */ label) => h(`button.toggle.layer.${layer}`, {
      'aria-pressed': layers.includes(layer), 'data-key': layer,
      'click': () => change({layers: (layers.includes(layer) ? layers.filter((other) => other !== layer) : [...layers, layer]).join('.') || 'none'}, true),
    }, h('i'), label);

    keepingFocus(element, () => {
      fill(files, paths.map(fileLink));
      fill(pane,
        h('header', null, h('h2', null, baseName(path)), h('span.caption.path', null, path), h('span.spacer'),
          h('div.tools', null, layered.map((profile) => layerSwitch(profile.metric, METRICS[profile.metric].label)),
            suspects.length > 0 && layerSwitch('leaks', 'Leaks'))),
        listing(report, path, profiles.filter((profile) => shares.get(profile)?.has(path)), leaks, indexSetting(state, 'line', 2 ** 31) ?? firstMark(path)),
        footnote('A line’s share includes what it calls. A leak badge marks the line that builds or declares the type.'));
    });
    revealCurrentLine(pane);
  }
  return {element, update};
}
