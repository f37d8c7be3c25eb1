// The requests that `tracelift lsp` answers besides the standard ones. Lines count from 0, in the document as edited.
import type {Location, TextDocumentIdentifier} from 'vscode-languageclient';

export interface Heat {
  line: number;
  metric: 'cpu' | 'alloc';
  share: number;
  /** From 0 to 4. */
  level: number;
  text: string;
}

export interface Paint {
  line: number;
  type: string;
  text: string;
}

export interface Badge extends Paint {
  confidence: 'low' | 'medium' | 'high';
}

export interface Marks {
  heat: Heat[];
  types: Paint[];
  badges: Badge[];
}

/** A line as the program's symbols name it. It counts from 1. */
export interface Place {
  file: string;
  line: number | null;
}

/** Each request's parameters and result. */
export interface Requests {
  'tracelift/open': [{paths: string[]}, null];
  'tracelift/refresh': [object, {changed: boolean}];
  'tracelift/marks': [{textDocument: TextDocumentIdentifier}, Marks];
  'tracelift/locate': [Place, Location | null];
  'tracelift/page': [object, {html: string}];
}

/** The server sends it whenever it has read something new. */
export const CHANGED = 'tracelift/changed';
