// Connects the commands to their parts. Every figure comes from tracelift; the extension only shows it.
import * as vscode from 'vscode';
import {captureEditor, compareCaptures, pickCapture} from './captures';
import {LiveResults} from './live';
import {MarkPainter} from './marks';
import {ProcessView, pickProcess} from './processes';
import {Kind, Process, Recorder} from './recorder';
import {Results} from './results';
import {Server} from './server';
import {PROGRAM, Tool, showError} from './tool';

/** A command's argument is a row of the Processes view only when it was run from there. */
function asProcess(argument: unknown): Process | undefined {
  return typeof (argument as Process | undefined)?.pid === 'number' ? argument as Process : undefined;
}

class Extension {
  readonly tool: Tool;
  readonly server: Server;
  readonly recorder: Recorder;
  readonly results: Results;
  readonly painter: MarkPainter;
  readonly live: LiveResults;

  constructor(context: vscode.ExtensionContext) {
    this.tool = new Tool(context.asAbsolutePath(PROGRAM), vscode.window.createOutputChannel('tracelift', {log: true}));
    this.server = new Server(this.tool);
    this.recorder = new Recorder(this.tool, context.globalStorageUri.fsPath);
    this.results = new Results(this.server, this.tool);
    this.painter = new MarkPainter(this.server, this.tool);
    this.live = new LiveResults(this.recorder, this.server, this.results);
    context.subscriptions.push(this.tool.log, this.results, this.painter, this.live, new ProcessView(this.tool, this.recorder),
      vscode.window.registerCustomEditorProvider('tracelift.capture', captureEditor(this.server, this.results),
        {webviewOptions: {retainContextWhenHidden: true}}),
      ...Object.entries(this.commands()).map(([name, run]) =>
        vscode.commands.registerCommand(`tracelift.${name}`, (first, selected) => run(first, selected ?? []).catch(showError))));
  }

  private commands(): Record<string, (first: unknown, selected: vscode.Uri[]) => Promise<void>> {
    return {
      profileCpu: (row) => this.record(row, 'cpu', 'Profile CPU'),
      trackMemory: (row) => this.record(row, 'memory', 'Track Memory'),
      snapshot: (row) => this.live.snapshot(asProcess(row)),
      stop: (row) => this.recorder.stop(asProcess(row)),
      showProfile: async () => this.results.show({view: 'profile'}),
      showMemory: async () => this.results.show({view: 'memory'}),
      showReferences: (type) => this.showReferences(typeof type === 'string' ? type : undefined),
      open: (uri, selected) => this.open(selected.length ? selected : uri instanceof vscode.Uri ? [uri] : []),
      compare: (_, selected) => compareCaptures(this.tool, this.server, selected),
      clear: () => this.server.open([]),
    };
  }

  private async record(row: unknown, kind: Kind, title: string): Promise<void> {
    const target = asProcess(row) ?? await pickProcess(this.tool, title);
    if (target) await this.live.record(target, kind);
  }

  private async open(selected: vscode.Uri[]): Promise<void> {
    const paths = selected.length ? selected.map((uri) => uri.fsPath) : [await pickCapture('Open')].flatMap((path) => path ?? []);
    if (!paths.length) return;
    await this.server.open(paths);
    this.results.show({view: 'summary'});
  }

  private async showReferences(given?: string): Promise<void> {
    const atCursor = this.painter.typesAtCursor();
    const type = given ?? (atCursor.length === 1 ? atCursor[0] : await this.pickType(atCursor));
    if (type) this.results.show({view: 'memory', type, graph: '1'});
  }

  /** Offers the types on the cursor's line, or else all. */
  private async pickType(atCursor: string[]): Promise<string | undefined> {
    const types = (await this.results.heapTypes()).filter(({name}) => !atCursor.length || atCursor.includes(name));
    if (!types.length) throw new Error('A reference graph needs a heap snapshot. Run Track Memory, or open a snapshot.');
    const items = types.map(({name, short_name: label}) => ({label, description: name}));
    return (await vscode.window.showQuickPick(items, {title: 'Show Reference Graph', matchOnDescription: true}))?.description;
  }
}

let extension: Extension | undefined;

export function activate(context: vscode.ExtensionContext): void {
  extension = new Extension(context);
}

export async function deactivate(): Promise<void> {
  await Promise.all([extension?.recorder.stop(), extension?.server.stop()]);
}
