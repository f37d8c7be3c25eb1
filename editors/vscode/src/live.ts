// What Profile CPU, Track Memory and Take Heap Snapshot do: record, and show the recording as it grows.
import * as vscode from 'vscode';
import {Kind, Process, Recorder, Recording} from './recorder';
import {Results} from './results';
import {Server} from './server';
import {showError} from './tool';

const VIEWS: Record<Kind, string> = {cpu: 'profile', memory: 'memory'};

export class LiveResults implements vscode.Disposable {
  private readonly status = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
  /** The latest recording of each kind. Those of one process are shown together. */
  private readonly latest = new Map<Kind, Recording>();

  constructor(private readonly recorder: Recorder, private readonly server: Server, private readonly results: Results) {
    this.status.command = 'tracelift.stop';
    this.status.tooltip = 'Stop recording';
    recorder.onDidChange(() => this.showStatus());
  }

  async record(target: Process, kind: Kind): Promise<void> {
    // Snapshots would disturb a profile, and two recordings at once would both count each collection.
    await this.recorder.stop(target);
    const recording = await this.recorder.start(target, kind);
    recording.running.result.then(({stop_reason: reason}) => this.finish(recording, reason)).catch(showError);
    this.latest.set(kind, recording);
    const shown = [...this.latest.values()].filter((other) => other.target.pid === target.pid);
    await this.server.open(shown.map(({folder}) => folder));
    this.results.show({view: VIEWS[kind]});
    if (kind === 'memory' && this.recorder.waitsForSnapshots) await this.snapshot(target);
  }

  async snapshot(target?: Process): Promise<void> {
    const recordings = this.recorder.recordingsOf(target).filter(({kind}) => kind === 'memory');
    const progress = {location: vscode.ProgressLocation.Window, title: 'Taking a heap snapshot'};
    await vscode.window.withProgress(progress, () => Promise.all(recordings.map((recording) => this.recorder.snapshot(recording))));
    await this.server.request('tracelift/refresh', {});
  }

  dispose(): void {
    this.status.dispose();
  }

  private async finish({target, folder}: Recording, reason: string): Promise<void> {
    const cause = reason === 'exit' ? `${target.name} has exited.` : reason === 'max_size' ? 'The recording has reached its size limit.' : '';
    const kept = `The recording is kept in ${vscode.workspace.asRelativePath(folder)}.`;
    if (cause) void vscode.window.showInformationMessage(`${cause} ${kept}`);
    else vscode.window.setStatusBarMessage(kept, 10_000);
    if (this.server.paths.includes(folder)) await this.server.request('tracelift/refresh', {});
  }

  private showStatus(): void {
    const recordings = this.recorder.recordingsOf();
    this.status.text = `$(record) Recording ${[...new Set(recordings.map(({target}) => target.name))].join(', ')}`;
    if (recordings.length) this.status.show();
    else this.status.hide();
    void vscode.commands.executeCommand('setContext', 'tracelift.isRecording', recordings.length > 0);
    void vscode.commands.executeCommand('setContext', 'tracelift.isTrackingMemory', recordings.some(({kind}) => kind === 'memory'));
  }
}
