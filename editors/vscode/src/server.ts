// The connection to `tracelift lsp`, which holds the open recordings. It starts when the first one is opened.
import * as vscode from 'vscode';
import {LanguageClient, State} from 'vscode-languageclient/node';
import {CHANGED, Requests} from './protocol';
import {Tool, showError} from './tool';

export const SOURCE_FILES = [{scheme: 'file', pattern: '**/*.{fs,fsx,cs}'}];

export class Server {
  private readonly changes = new vscode.EventEmitter<void>();
  /** Fires when the figures have changed. */
  readonly onDidChange = this.changes.event;
  private client?: Promise<LanguageClient>;
  /** What is open. */
  paths: string[] = [];

  constructor(private readonly tool: Tool) {}

  async request<Method extends keyof Requests>(method: Method, params: Requests[Method][0]): Promise<Requests[Method][1]> {
    // The client gives up on a server that keeps dying. Opening something is worth another try.
    if (method === 'tracelift/open' && (await this.client)?.state === State.Stopped) this.client = undefined;
    this.client ??= this.start().catch((error) => {
      this.client = undefined;
      throw error;
    });
    return (await this.client).sendRequest(method, params);
  }

  /** Replaces what is open. After a failure, nothing is. */
  async open(paths: string[]): Promise<void> {
    try {
      await this.request('tracelift/open', {paths});
    } catch (error) {
      if (paths.length && this.client) await this.open([]);
      throw error;
    }
    this.paths = paths;
    await vscode.commands.executeCommand('setContext', 'tracelift.hasResults', paths.length > 0);
    this.changes.fire();
  }

  async stop(): Promise<void> {
    await (await this.client)?.stop();
  }

  private async start(): Promise<LanguageClient> {
    const client = new LanguageClient('tracelift', {command: this.tool.path, args: ['lsp']}, {
      documentSelector: SOURCE_FILES,
      outputChannel: this.tool.log,
      // The extension draws each line's share itself.
      middleware: {provideInlayHints: () => []},
    });
    client.onNotification(CHANGED, () => this.changes.fire());
    // The client starts a server that has died again, with nothing open.
    client.onDidChangeState(({newState}) => {
      if (newState === State.Running && this.paths.length) this.open(this.paths).catch(showError);
    });
    await client.start();
    return client;
  }
}
