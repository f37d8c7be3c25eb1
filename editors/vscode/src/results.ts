// The one panel that shows the open recordings, and follows them as they grow.
import * as vscode from 'vscode';
import {Page, View, dataOf} from './page';
import {Server} from './server';
import {Tool, describeError} from './tool';

interface HeapType {
  name: string;
  short_name: string;
}

export class Results implements vscode.Disposable {
  private page?: Page;
  private isStale = false;
  private isLoading = false;
  private readonly listener: vscode.Disposable;

  constructor(private readonly server: Server, private readonly tool: Tool) {
    this.listener = server.onDidChange(() => {
      this.isStale = true;
      if (server.paths.length) void this.load();
      else this.page?.panel.dispose();
    });
  }

  show(view: View): void {
    const page = this.page ?? this.adopt(Page.create('tracelift.results', 'tracelift', this.server));
    page.panel.reveal(undefined, true);
    page.show(view);
  }

  /** Makes it the panel, in place of any other. */
  adopt(page: Page): Page {
    this.page?.panel.dispose();
    this.page = page;
    page.panel.onDidDispose(() => this.page === page && (this.page = undefined));
    page.panel.onDidChangeViewState(() => this.load());
    this.isStale = true;
    void this.load();
    return page;
  }

  /** The types that the page has a reference graph for. */
  async heapTypes(): Promise<HeapType[]> {
    const {html} = await this.server.request('tracelift/page', {});
    return JSON.parse(dataOf(html)).heap?.types ?? [];
  }

  dispose(): void {
    this.listener.dispose();
  }

  /** Asks for one page at a time, and only while the panel can be seen. */
  private async load(): Promise<void> {
    if (this.isLoading) return;
    this.isLoading = true;
    while (this.isStale && this.page?.panel.visible) {
      this.isStale = false;
      try {
        const {html} = await this.server.request('tracelift/page', {});
        this.page?.setHtml(html);
      } catch (error) {
        this.tool.log.error(describeError(error));
        vscode.window.setStatusBarMessage(`tracelift: ${describeError(error)}`, 5000);
      }
    }
    this.isLoading = false;
  }
}
