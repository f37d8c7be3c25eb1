// Draws the server's marks in the editors. Heat, painted types and leak badges are separate layers.
import * as vscode from 'vscode';
import {Badge, Heat, Marks, Paint} from './protocol';
import {SOURCE_FILES, Server} from './server';
import {Tool, describeError, settings} from './tool';

const NO_MARKS: Marks = {heat: [], types: [], badges: []};
const TYPING_PAUSE_MS = 150;
const METRICS = {
  cpu: {colour: 'tracelift.cpu', fill: '#e8702a', noun: 'CPU'},
  alloc: {colour: 'tracelift.allocations', fill: '#17a398', noun: 'allocated'},
};

type Layers = Map<vscode.TextEditorDecorationType, vscode.DecorationOptions[]>;

/** The share in whole percent, above a bar of that length. */
function gutterIcon(percent: number, fill: string): vscode.Uri {
  const picture = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 18 18" fill="${fill}">` +
    `<text x="9" y="10" font-family="sans-serif" font-size="10" font-weight="bold" text-anchor="middle">${percent}</text>` +
    `<rect y="12" width="18" height="4" opacity="0.25"/><rect y="12" width="${Math.max(1, percent * 0.18)}" height="4"/></svg>`;
  return vscode.Uri.parse(`data:image/svg+xml;base64,${Buffer.from(picture).toString('base64')}`);
}

function textLayer(colour: string, after: vscode.ThemableDecorationAttachmentRenderOptions, rest: vscode.DecorationRenderOptions = {}) {
  return vscode.window.createTextEditorDecorationType({after: {color: new vscode.ThemeColor(colour), margin: '0 0 0 1.5em', ...after}, ...rest});
}

function referenceLink(type: string): vscode.MarkdownString {
  const target = encodeURIComponent(JSON.stringify([type])).replace(/[()]/g, (bracket) => bracket === '(' ? '%28' : '%29');
  const link = new vscode.MarkdownString().appendText(`${type} `).appendMarkdown(`[Show Reference Graph](command:tracelift.showReferences?${target})`);
  link.isTrusted = {enabledCommands: ['tracelift.showReferences']};
  return link;
}

export class MarkPainter implements vscode.Disposable {
  private readonly shares = {cpu: textLayer(METRICS.cpu.colour, {}), alloc: textLayer(METRICS.alloc.colour, {})};
  private readonly badges = textLayer('tracelift.leak', {fontWeight: 'bold'},
    {overviewRulerColor: new vscode.ThemeColor('tracelift.leak'), overviewRulerLane: vscode.OverviewRulerLane.Center});
  private readonly types = textLayer('tracelift.leak', {fontStyle: 'italic'},
    {isWholeLine: true, backgroundColor: new vscode.ThemeColor('tracelift.typeBackground')});
  /** A decoration type has one gutter icon, so there is one for each metric and percentage. */
  private readonly bars = new Map<string, vscode.TextEditorDecorationType>();
  private readonly shown = new WeakMap<vscode.TextDocument, Marks>();
  private readonly listeners: vscode.Disposable[];
  private typingTimer?: NodeJS.Timeout;

  constructor(private readonly server: Server, private readonly tool: Tool) {
    this.listeners = [
      server.onDidChange(() => this.update()),
      vscode.window.onDidChangeVisibleTextEditors(() => this.update()),
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('tracelift.show') && this.update()),
      vscode.workspace.onDidChangeTextDocument(({document}) => this.shown.has(document) && this.updateAfterTyping()),
    ];
  }

  /** The types that are marked on the cursor's line. */
  typesAtCursor(): string[] {
    const editor = vscode.window.activeTextEditor;
    const {types, badges} = (editor && this.shown.get(editor.document)) ?? NO_MARKS;
    return [...new Set([...badges, ...types].filter(({line}) => line === editor?.selection.active.line).map(({type}) => type))];
  }

  dispose(): void {
    clearTimeout(this.typingTimer);
    for (const each of [...this.listeners, ...this.emptyLayers().keys()]) each.dispose();
  }

  private updateAfterTyping(): void {
    clearTimeout(this.typingTimer);
    this.typingTimer = setTimeout(() => this.update(), TYPING_PAUSE_MS);
  }

  private update(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      if (vscode.languages.match(SOURCE_FILES, editor.document)) this.updateEditor(editor).catch((error) => this.tool.log.error(describeError(error)));
    }
  }

  private async updateEditor(editor: vscode.TextEditor): Promise<void> {
    const {document, document: {version}} = editor;
    const textDocument = {uri: document.uri.toString()};
    const marks = this.server.paths.length ? await this.server.request('tracelift/marks', {textDocument}) : NO_MARKS;
    this.shown.set(document, marks);
    if (document.version !== version) return this.updateAfterTyping();
    for (const [layer, decorations] of this.layersOf(marks, document)) editor.setDecorations(layer, decorations);
  }

  private emptyLayers(): Layers {
    return new Map([...this.bars.values(), this.shares.cpu, this.shares.alloc, this.badges, this.types].map((layer) => [layer, []]));
  }

  private layersOf(marks: Marks, document: vscode.TextDocument): Layers {
    const layers = this.emptyLayers();
    const add = (layer: vscode.TextEditorDecorationType, line: number, text?: string, hoverMessage?: vscode.MarkdownString) => {
      if (line >= document.lineCount) return;
      const {end} = document.lineAt(line).range;
      const decoration = {range: new vscode.Range(end, end), hoverMessage, renderOptions: text ? {after: {contentText: text}} : undefined};
      layers.set(layer, [...layers.get(layer) ?? [], decoration]);
    };
    const heat = visible<Heat>('heat', marks.heat).filter(({level}) => level > 0);
    for (const {metric, line, text} of heat) add(this.shares[metric], line, `${text} ${METRICS[metric].noun}`);
    // The gutter has room for one bar, and CPU time comes first.
    const inGutter = heat.filter(({metric, line}) => metric === 'cpu' || !heat.some((other) => other.metric === 'cpu' && other.line === line));
    for (const mark of inGutter) add(this.barFor(mark), mark.line);
    for (const {line, text, type} of visible<Badge>('badges', marks.badges)) add(this.badges, line, text, referenceLink(type));
    for (const {line, text, type} of visible<Paint>('types', marks.types)) add(this.types, line, text, referenceLink(type));
    return layers;
  }

  private barFor({metric, share}: Heat): vscode.TextEditorDecorationType {
    const percent = Math.round(share * 100);
    const bar = this.bars.get(metric + percent) ?? vscode.window.createTextEditorDecorationType({
      gutterIconPath: gutterIcon(percent, METRICS[metric].fill),
      gutterIconSize: 'contain',
      overviewRulerColor: new vscode.ThemeColor(METRICS[metric].colour),
      overviewRulerLane: vscode.OverviewRulerLane.Left,
    });
    this.bars.set(metric + percent, bar);
    return bar;
  }
}

function visible<Mark>(layer: string, marks: Mark[]): Mark[] {
  return settings().get(`show.${layer}`) ? marks : [];
}
