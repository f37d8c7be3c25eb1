// The Processes view: the running .NET programs, and which of them are being recorded.
import * as vscode from 'vscode';
import {Process, Recorder} from './recorder';
import {Tool, describeError, settings} from './tool';

const POLL_MS = 2000;

async function listProcesses(tool: Tool): Promise<Process[]> {
  return (await tool.run<{processes: Process[]}>('ps', ...settings().get<string[]>('processes', []))).processes;
}

export async function pickProcess(tool: Tool, title: string): Promise<Process | undefined> {
  const items = (await listProcesses(tool)).map((target) => ({label: target.name, description: String(target.pid), detail: target.command_line, target}));
  if (!items.length) throw new Error('No .NET program is running. Start one, then try again.');
  return (await vscode.window.showQuickPick(items, {title, matchOnDescription: true, matchOnDetail: true}))?.target;
}

export class ProcessView implements vscode.TreeDataProvider<Process>, vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changes.event;
  private processes: Process[] = [];
  private readonly view: vscode.TreeView<Process>;
  private readonly timer = setInterval(() => this.poll(), POLL_MS);

  constructor(private readonly tool: Tool, private readonly recorder: Recorder) {
    this.view = vscode.window.createTreeView('tracelift.processes', {treeDataProvider: this});
    this.view.onDidChangeVisibility(() => this.poll());
    recorder.onDidChange(() => this.changes.fire());
    void this.poll();
  }

  getChildren(): Process[] {
    return this.processes;
  }

  getTreeItem(target: Process): vscode.TreeItem {
    const kinds = this.recorder.recordingsOf(target).map(({kind}) => kind);
    return {
      id: String(target.pid),
      label: target.name,
      description: [target.pid, target.runtime_version && `.NET ${target.runtime_version}`].filter(Boolean).join(' · '),
      tooltip: target.command_line,
      iconPath: kinds.length ? new vscode.ThemeIcon('record', new vscode.ThemeColor('charts.red')) : new vscode.ThemeIcon('server-process'),
      contextValue: ['process', ...kinds].join(' '),
    };
  }

  dispose(): void {
    clearInterval(this.timer);
    this.view.dispose();
  }

  /** The view is redrawn only when the list has changed, so that a row stays under the mouse. */
  private async poll(): Promise<void> {
    if (!this.view.visible) return;
    try {
      const processes = await listProcesses(this.tool);
      this.view.message = undefined;
      if (JSON.stringify(processes) === JSON.stringify(this.processes)) return;
      this.processes = processes;
      this.changes.fire();
    } catch (error) {
      this.view.message = describeError(error);
    }
  }
}
