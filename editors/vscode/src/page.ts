// Shows tracelift's report page in a webview. docs/report.md lists the messages that the two exchange.
import * as vscode from 'vscode';
import {Place} from './protocol';
import {Server} from './server';
import {showError} from './tool';

/** A recording grows all the time, and a page that is redrawn more often than this is hard to use. */
const REDRAW_MS = 3000;

/** The page's settings, such as `{view: 'memory'}`. */
export type View = Record<string, string>;
type PageMessage = {type: 'ready'} | ({type: 'reveal'} & Place);

/** The JSON that a page was made from. Its text never holds a closing tag. */
export function dataOf(html: string): string {
  const opening = '<script id="data" type="application/json">';
  const start = html.indexOf(opening) + opening.length;
  return html.slice(start, html.indexOf('</script', start));
}

/** What makes new data worth showing at once: another program, or another snapshot. */
function milestoneOf(data: string): string {
  const {title, captures, heap} = JSON.parse(data);
  return JSON.stringify([title, captures?.map(({process_id: pid}: {process_id: number}) => pid), heap?.snapshots]);
}

export class Page {
  private isReady = false;
  private data = '';
  private milestone = '';
  private timer?: NodeJS.Timeout;
  /** Messages that were sent before the page could hear them; the latest of each type. */
  private readonly waiting = new Map<string, object>();

  constructor(readonly panel: vscode.WebviewPanel, private readonly server: Server) {
    panel.webview.options = {enableScripts: true, localResourceRoots: []};
    panel.onDidDispose(() => clearTimeout(this.timer));
    panel.webview.onDidReceiveMessage((message: PageMessage) => {
      if (message.type === 'ready') this.flush();
      if (message.type === 'reveal') this.reveal(message).catch(showError);
    });
  }

  static create(viewType: string, title: string, server: Server): Page {
    const place = {viewColumn: vscode.ViewColumn.Beside, preserveFocus: true};
    return new Page(vscode.window.createWebviewPanel(viewType, title, place, {retainContextWhenHidden: true}), server);
  }

  /** After the first time, the page takes the new data without loading again. */
  setHtml(html: string): void {
    const [before, milestoneBefore] = [this.data, this.milestone];
    this.data = dataOf(html);
    this.milestone = milestoneOf(this.data);
    if (!before) this.panel.webview.html = html;
    else if (this.milestone !== milestoneBefore) this.sendData();
    else if (this.data !== before) this.timer ??= setTimeout(() => this.sendData(), REDRAW_MS);
  }

  show(settings: View): void {
    this.send({type: 'show', settings});
  }

  private sendData(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.send({type: 'data', json: this.data});
  }

  private send(message: {type: string; json?: string; settings?: View}): void {
    if (this.isReady) void this.panel.webview.postMessage(message);
    else this.waiting.set(message.type, message);
  }

  /** Moving a panel to another window loads its first page again, so the latest data is always sent. */
  private flush(): void {
    if (this.isReady) this.waiting.set('data', {type: 'data', json: this.data});
    this.isReady = true;
    for (const message of this.waiting.values()) void this.panel.webview.postMessage(message);
    this.waiting.clear();
  }

  /** Opens the line beside the page. A file that is nowhere to be found is shown from the page's own copy. */
  private async reveal({file, line}: Place): Promise<void> {
    const location = await this.server.request('tracelift/locate', {file, line});
    if (!location) return this.showMissing({file, line});
    const {line: row} = location.range.start;
    const viewColumn = this.panel.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Two : vscode.ViewColumn.One;
    await vscode.window.showTextDocument(vscode.Uri.parse(location.uri), {viewColumn, preserveFocus: true, selection: new vscode.Range(row, 0, row, 0)});
  }

  private showMissing({file, line}: Place): void {
    vscode.window.setStatusBarMessage(`tracelift: ${file} is not in the workspace.`, 5000);
    if (JSON.parse(this.data).sources) this.show({view: 'source', file, line: String(line ?? '')});
  }
}
