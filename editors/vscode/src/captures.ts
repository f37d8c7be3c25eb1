// Opening and comparing what was recorded earlier.
import {mkdtemp, readFile, rm, stat} from 'node:fs/promises';
import {tmpdir} from 'node:os';
import * as path from 'node:path';
import * as vscode from 'vscode';
import {Page} from './page';
import {Results} from './results';
import {Server} from './server';
import {Tool, describeError} from './tool';

const COMPARISONS = [
  {label: 'CPU time', options: []},
  {label: 'Allocations', options: ['--metric', 'alloc']},
  {label: 'Heap', options: ['--heap']},
];

/** A recording's folder is picked by its manifest, since not every system's dialog takes files and folders at once. */
export async function pickCapture(title: string): Promise<string | undefined> {
  const file = (await vscode.window.showOpenDialog({title: `${title}: a capture, or a recording's manifest.json`}))?.[0].fsPath;
  return file && path.basename(file) === 'manifest.json' ? path.dirname(file) : file;
}

/** Shows a capture that was clicked in the explorer. */
export function captureEditor(server: Server, results: Results): vscode.CustomReadonlyEditorProvider {
  return {
    openCustomDocument: (uri) => ({uri, dispose() {}}),
    async resolveCustomEditor({uri}, panel) {
      await server.open([uri.fsPath]).catch((error) => Promise.reject(new Error(describeError(error))));
      results.adopt(new Page(panel, server));
    },
  };
}

/** Of two that were selected together, the older is the base. */
async function sidesOf(selected: vscode.Uri[]): Promise<string[]> {
  if (selected.length === 2) {
    const [first, second] = await Promise.all(selected.map(async ({fsPath}) => ({fsPath, time: (await stat(fsPath)).mtimeMs})));
    return (first.time <= second.time ? [first, second] : [second, first]).map(({fsPath}) => fsPath);
  }
  const base = await pickCapture('The base');
  const changed = base && await pickCapture('What to compare with it');
  return base && changed ? [base, changed] : [];
}

async function comparisonPage(tool: Tool, words: string[]): Promise<string> {
  const scratch = await mkdtemp(path.join(tmpdir(), 'tracelift-'));
  try {
    await tool.run('diff', ...words, '--output', path.join(scratch, 'diff.html'));
    return await readFile(path.join(scratch, 'diff.html'), 'utf8');
  } finally {
    await rm(scratch, {recursive: true});
  }
}

export async function compareCaptures(tool: Tool, server: Server, selected: vscode.Uri[]): Promise<void> {
  const sides = await sidesOf(selected);
  if (!sides.length) return;
  const areHeaps = sides.every((side) => /\.gcdump(\.zst|\.gz)?$/.test(side));
  const choice = areHeaps ? {options: []} : await vscode.window.showQuickPick(COMPARISONS, {title: 'What to compare'});
  if (!choice) return;
  const html = await comparisonPage(tool, [sides[0], '--vs', sides[1], ...choice.options]);
  Page.create('tracelift.comparison', sides.map((side) => path.basename(side)).join(' ↔ '), server).setHtml(html);
}
