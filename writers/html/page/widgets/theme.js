// Light or dark: as the editor, or else as the reader chose, or else as the system.
import {h, svg} from '../core/dom.js';
import {amend, currentState, onStateChange} from '../core/state.js';

/** The style sheet takes the colours from the editor's variables. */
export function followEditorTheme() {
  const root = document.documentElement.dataset;
  const apply = () => {
    root.theme = (document.body.dataset.vscodeThemeKind ?? 'light').endsWith('light') ? 'light' : 'dark';
  };
  root.host = 'editor';
  new MutationObserver(apply).observe(document.body, {attributeFilter: ['data-vscode-theme-kind']});
  apply();
}

/** The button that switches the theme. The choice follows the reader to every view, so that a reload keeps it. */
export function themeSwitch() {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const root = document.documentElement.dataset;
  let chosen = currentState().get('theme');
  const apply = () => {
    chosen ??= currentState().get('theme');
    root.theme = (chosen ? chosen === 'dark' : system.matches) ? 'dark' : 'light';
    if (chosen) amend({theme: root.theme});
  };
  const flip = () => {
    chosen = root.theme === 'dark' ? 'light' : 'dark';
    apply();
  };
  system.addEventListener('change', apply);
  onStateChange(apply);
  apply();
  const label = 'Switch between light and dark';
  return h('button.theme', {'aria-label': label, 'title': label, 'click': flip},
    svg('svg', {viewBox: '0 0 16 16', width: 16, height: 16},
      svg('circle', {cx: 8, cy: 8, r: 6.5}), svg('path', {d: 'M8 1.5a6.5 6.5 0 0 1 0 13z'})));
}
