// Just enough colouring to make F# and C# easy to scan.
import {h} from '../core/dom.js';

const COMMON_KEYWORDS = 'abstract as base class const default delegate do else false finally for if in interface ' +
  'internal namespace new null override private public return static struct true try void when while with yield';

const LANGUAGES = {
  fsharp: {
    keywords: `${COMMON_KEYWORDS} and async done downto elif exception fun function inherit inline lazy let match ` +
      'member module mutable not of open rec task then to type use val',
    blockComment: /\(\*(?!\))[^]*?(?:\*\)|$)/,
  },
  csharp: {
    keywords: `${COMMON_KEYWORDS} async await bool break byte case catch char continue decimal double enum event ` +
      'float foreach get init int is lock long object out partial protected readonly record ref sealed set short ' +
      'string switch this throw typeof uint ulong unsafe using var virtual',
    blockComment: /\/\*[^]*?(?:\*\/|$)/,
  },
};

/** @typedef {[kind: string, text: string]} Token */

/**
 * @param {string} path
 * @param {string} text
 * @returns {Token[][]} For each line.
 */
export function tokenize(path, text) {
  const language = /\.fs[ix]?$/i.test(path) ? LANGUAGES.fsharp : LANGUAGES.csharp;
  const keywords = new Set(language.keywords.split(' '));
  const string = /"""[^]*?"""|@"(?:[^"]|"")*"|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'/;
  const pattern = new RegExp(`(//[^\\n]*|${language.blockComment.source})|(${string.source})|(\\d\\w*)|\\w+|\\s+|[^]`, 'gu');
  /** @type {Token[][]} */
  const lines = [[]];
  for (const [token, comment, quoted, number] of text.matchAll(pattern)) {
    const kind = comment ? 'comment' : quoted || number ? 'literal' : keywords.has(token) ? 'keyword' : '';
    token.split('\n').forEach((piece, index) => {
      if (index) lines.push([]);
      const line = lines[lines.length - 1];
      const last = line.at(-1);
      if (last?.[0] === kind) last[1] += piece;
      else if (piece) line.push([kind, piece]);
    });
  }
  if (!lines[lines.length - 1].length) lines.pop();
  return lines;
}

/** @param {Token[]} tokens */
export function colouredLine(tokens) {
  return tokens.map(([kind, text]) => kind ? h(`span.${kind}`, null, text) : text);
}
