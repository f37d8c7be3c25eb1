// Starts and stops recordings of running programs. Each is a folder, which is never deleted.
import {existsSync, mkdirSync, writeFileSync} from 'node:fs';
import * as path from 'node:path';
import {setTimeout as sleep} from 'node:timers/promises';
import * as vscode from 'vscode';
import {Running, Tool, settings} from './tool';

export type Kind = 'cpu' | 'memory';

export interface Process {
  pid: number;
  name: string;
  runtime_version: string | null;
  command_line: string;
}

export interface Recording {
  target: Process;
  kind: Kind;
  folder: string;
  running: Running<{stop_reason: string}>;
}

const START_POLL_MS = 50;

function snapshotSeconds(): number {
  return settings().get('snapshotSeconds', 0);
}

/** A build with mapped paths does not say where its sources are. */
function sourceOptions(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).flatMap(({uri}) => ['--source', uri.fsPath]);
}

function optionsFor(kind: Kind): string[] {
  const common = ['--max-size', settings().get('maxRecordingSize', ''), ...sourceOptions()];
  if (kind === 'cpu') return common;
  return [...common, '--no-cpu', '--alloc', ...snapshotSeconds() > 0 ? ['--heap-every', `${snapshotSeconds()}s`] : []];
}

/** As 20250131-174502, in local time. */
function timestamp(now: Date): string {
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
}

export class Recorder {
  private readonly changes = new vscode.EventEmitter<void>();
  /** Fires when a recording starts or ends. */
  readonly onDidChange = this.changes.event;
  readonly active = new Set<Recording>();

  /** `fallbackRoot` stands in for the workspace when no folder is open. */
  constructor(private readonly tool: Tool, private readonly fallbackRoot: string) {}

  /** Resolves once the recording can be read, and rejects with tracelift's error if it cannot start. */
  async start(target: Process, kind: Kind): Promise<Recording> {
    const folder = this.newFolder(target, kind);
    const running: Recording['running'] = this.tool.start('record', '--pid', String(target.pid), '--output', folder, ...optionsFor(kind));
    const recording = {target, kind, folder, running};
    const forget = () => this.setActive(recording, false);
    this.setActive(recording, true);
    running.result.then(forget, forget);
    while (this.active.has(recording) && !existsSync(path.join(folder, 'manifest.json'))) await sleep(START_POLL_MS);
    if (!this.active.has(recording)) await running.result;
    return recording;
  }

  /** Whether the recording takes no snapshot until one is asked for. */
  get waitsForSnapshots(): boolean {
    return snapshotSeconds() <= 0;
  }

  async snapshot({target, folder}: Recording): Promise<void> {
    await this.tool.run('snapshot', '--pid', String(target.pid), '--output', folder, ...sourceOptions());
  }

  /** Those of one process, or all. */
  recordingsOf(target?: Process): Recording[] {
    return [...this.active].filter((recording) => !target || recording.target.pid === target.pid);
  }

  async stop(target?: Process): Promise<void> {
    const recordings = this.recordingsOf(target);
    for (const {running} of recordings) running.interrupt();
    await Promise.allSettled(recordings.map(({running}) => running.result));
  }

  private setActive(recording: Recording, isActive: boolean): void {
    if (isActive) this.active.add(recording);
    else this.active.delete(recording);
    this.changes.fire();
  }

  private newFolder({name, pid}: Process, kind: Kind): string {
    const root = vscode.workspace.workspaceFolders?.[0].uri.fsPath ?? this.fallbackRoot;
    const parent = path.resolve(root, settings().get('recordingsFolder', ''));
    // Recordings hold copies of the program, and do not belong in version control.
    if (mkdirSync(parent, {recursive: true})) writeFileSync(path.join(parent, '.gitignore'), '*\n');
    const stem = path.join(parent, `${name.replace(/[^\w.-]/g, '_')}-${pid}-${kind}-${timestamp(new Date())}`);
    let folder = `${stem}.trace`;
    for (let copy = 2; existsSync(folder); copy++) folder = `${stem}-${copy}.trace`;
    return folder;
  }
}
