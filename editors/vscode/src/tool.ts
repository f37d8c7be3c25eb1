// Runs tracelift's commands, and reports their errors with code and remedy.
import {spawn} from 'node:child_process';
import * as vscode from 'vscode';

const ON_WINDOWS = process.platform === 'win32';
export const PROGRAM = ON_WINDOWS ? 'tracelift.exe' : 'tracelift';

export class ToolError extends Error {
  constructor(readonly code: string, message: string) {
    super(message);
  }
}

export interface Running<Result> {
  result: Promise<Result>;
  /** As Ctrl-C does, so that a recording ends whole. */
  interrupt(): void;
}

export function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration('tracelift');
}

/** The code of a command's error is its own; that of the server's is in `data`. */
export function describeError(error: unknown): string {
  const {code, data, message} = error as {code?: unknown; data?: {code?: string}; message?: string};
  const name = error instanceof ToolError ? code : data?.code;
  return name ? `${name}: ${message}` : message ?? String(error);
}

export function showError(error: unknown): void {
  void vscode.window.showErrorMessage(describeError(error));
}

function parseResult<Result>(output: string, messages: string, ending: string): Result {
  let result;
  try {
    result = JSON.parse(output);
  } catch {
    throw new ToolError('OTHER', `tracelift ended with ${ending}. ${messages.trim()}`);
  }
  if (result.error) throw new ToolError(result.error.code, result.error.message);
  return result;
}

export class Tool {
  constructor(private readonly bundled: string, readonly log: vscode.LogOutputChannel) {}

  get path(): string {
    return settings().get<string>('path') || this.bundled;
  }

  run<Result>(command: string, ...words: string[]): Promise<Result> {
    return this.start<Result>(command, ...words).result;
  }

  start<Result>(command: string, ...words: string[]): Running<Result> {
    const child = spawn(this.path, [command, '--json', ...words], {stdio: ['ignore', 'pipe', 'pipe'], windowsHide: true});
    let [output, messages] = ['', ''];
    child.stdout.setEncoding('utf8').on('data', (text) => output += text);
    child.stderr.setEncoding('utf8').on('data', (text) => {
      messages += text;
      this.log.info(text.trimEnd());
    });
    const ending = new Promise<string>((resolve, reject) => {
      child.on('error', (error) => reject(new ToolError('OTHER', `${error.message}. Check the setting tracelift.path.`)));
      child.on('close', (status, signal) => resolve(signal ?? `status ${status}`));
    });
    // On Windows any signal would kill it.
    const interrupt = () => ON_WINDOWS ? spawn(this.path, ['::stop', `${child.pid}`], {stdio: 'ignore', windowsHide: true}) : child.kill('SIGINT');
    return {result: ending.then((how) => parseResult<Result>(output, messages, how)), interrupt};
  }
}
