/** Reads the text form that `print.ts` describes. Ops are built exactly as written: nothing is folded or verified. */
import { createToken, EmbeddedActionsParser, Lexer, type IToken, type TokenType } from '#chevrotain';
import type { Func } from '../nodes.js';
import {
  assemble,
  syntaxError,
  type Declaration,
  type FuncSyntax,
  type OpSyntax,
  type RegionSyntax,
} from './assemble.js';

/** As in JSON. */
const STRING = String.raw`"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"`;
const NAME = String.raw`(?:\d+|(?:[A-Za-z_$][\w$]*|${STRING})(?:\.\d+)?)`;

const token = (name: string, pattern: RegExp | string): TokenType =>
  createToken({ name, pattern, label: typeof pattern === 'string' ? `'${pattern}'` : name, line_breaks: false });

function createTokens() {
  return {
    space: createToken({ name: 'space', pattern: /[ \t\r]+|\/\/[^\n]*/, group: Lexer.SKIPPED, line_breaks: false }),
    newline: token('newline', /\n/),
    value: token('value', new RegExp(`%${NAME}`)),
    label: token('label', new RegExp(String.raw`\^${NAME}`)),
    funcName: token('function', new RegExp(`@${NAME}`)),
    string: token('string', new RegExp(STRING)),
    arrow: token('arrow', '->'),
    /** Kinds, types, flags and numbers alike. */
    word: token('word', /[\w-][\w.+<>-]*/),
    comma: token('comma', ','),
    colon: token('colon', ':'),
    equals: token('equals', '='),
    bar: token('bar', '|'),
    openParen: token('openParen', '('),
    closeParen: token('closeParen', ')'),
    openBracket: token('openBracket', '['),
    closeBracket: token('closeBracket', ']'),
    openBrace: token('openBrace', '{'),
    closeBrace: token('closeBrace', '}'),
  };
}

class Grammar extends EmbeddedActionsParser {
  constructor(private readonly tokens: ReturnType<typeof createTokens>) {
    super(tokens, { maxLookahead: 1, skipValidations: true });
    this.performSelfAnalysis();
  }

  readonly file = this.RULE('file', (): FuncSyntax[] => {
    const funcs: FuncSyntax[] = [];
    this.MANY(() => this.CONSUME(this.tokens.newline));
    this.AT_LEAST_ONE(() => {
      funcs.push(this.SUBRULE(this.func));
      this.MANY1(() => this.CONSUME1(this.tokens.newline));
    });
    return funcs;
  });

  private readonly func = this.RULE('func', (): FuncSyntax => {
    const { tokens } = this;
    const keyword = this.CONSUME(tokens.word);
    const name = this.CONSUME(tokens.funcName);
    this.CONSUME(tokens.openParen);
    const params = this.OPTION(() => this.SUBRULE(this.declarations)) ?? [];
    this.CONSUME(tokens.closeParen);
    const results: IToken[] = [];
    this.OPTION1(() => {
      this.CONSUME(tokens.arrow);
      this.CONSUME1(tokens.openParen);
      this.MANY_SEP({ SEP: tokens.comma, DEF: () => results.push(this.CONSUME1(tokens.word)) });
      this.CONSUME1(tokens.closeParen);
    });
    this.CONSUME(tokens.openBrace);
    return { keyword, name, results, body: { params, ops: this.SUBRULE(this.ops) } };
  });

  private readonly declarations = this.RULE('declarations', (): Declaration[] => {
    const declared: Declaration[] = [];
    this.AT_LEAST_ONE_SEP({
      SEP: this.tokens.comma,
      DEF: () => {
        const name = this.CONSUME(this.tokens.value);
        this.CONSUME(this.tokens.colon);
        declared.push({ name, type: this.CONSUME(this.tokens.word) });
      },
    });
    return declared;
  });

  private readonly region = this.RULE('region', (): RegionSyntax => {
    this.CONSUME(this.tokens.openBrace);
    const params = this.OPTION(() => {
      this.CONSUME(this.tokens.bar);
      const declared = this.SUBRULE(this.declarations);
      this.CONSUME1(this.tokens.bar);
      return declared;
    });
    return { params: params ?? [], ops: this.SUBRULE(this.ops) };
  });

  /** The lines of a region, and its closing brace. */
  private readonly ops = this.RULE('ops', (): OpSyntax[] => {
    const ops: OpSyntax[] = [];
    this.AT_LEAST_ONE(() => {
      this.CONSUME(this.tokens.newline);
      this.OPTION(() => ops.push(this.SUBRULE(this.op)));
    });
    this.CONSUME(this.tokens.closeBrace);
    return ops;
  });

  private readonly op = this.RULE('op', (): OpSyntax => {
    const { tokens } = this;
    const results = this.OPTION(() => {
      const declared = this.SUBRULE(this.declarations);
      this.CONSUME(tokens.equals);
      return declared;
    });
    const op: OpSyntax = {
      results: results ?? [],
      kind: this.CONSUME(tokens.word),
      attributes: [],
      args: [],
      regions: [],
    };
    this.MANY(() => op.attributes.push(this.SUBRULE(this.attribute)));
    this.OPTION1(() => {
      this.CONSUME(tokens.openParen);
      this.MANY_SEP({ SEP: tokens.comma, DEF: () => op.args.push(this.CONSUME(tokens.value)) });
      this.CONSUME(tokens.closeParen);
    });
    this.OPTION2(() => {
      this.AT_LEAST_ONE_SEP({ SEP: tokens.word, DEF: () => op.regions.push(this.SUBRULE(this.region)) });
    });
    return op;
  });

  private readonly attribute = this.RULE('attribute', (): IToken | IToken[] =>
    this.OR<IToken | IToken[]>([
      { ALT: () => this.CONSUME(this.tokens.word) },
      { ALT: () => this.CONSUME(this.tokens.label) },
      { ALT: () => this.CONSUME(this.tokens.funcName) },
      { ALT: () => this.CONSUME(this.tokens.string) },
      { ALT: () => this.SUBRULE(this.strings) },
    ]),
  );

  private readonly strings = this.RULE('strings', (): IToken[] => {
    const strings: IToken[] = [];
    this.CONSUME(this.tokens.openBracket);
    this.AT_LEAST_ONE_SEP({ SEP: this.tokens.comma, DEF: () => strings.push(this.CONSUME(this.tokens.string)) });
    this.CONSUME(this.tokens.closeBracket);
    return strings;
  });
}

function createReader(): { lexer: Lexer; grammar: Grammar } {
  const tokens = createTokens();
  const lexer = new Lexer(Object.values(tokens), { positionTracking: 'onlyOffset', skipValidations: true });
  return { lexer, grammar: new Grammar(tokens) };
}

let reader: ReturnType<typeof createReader> | undefined;

/**
 * The last function in the text. Those before it are there to be called.
 *
 * @throws SyntaxError with the line and column.
 */
export function parseFunc(text: string): Func {
  const { lexer, grammar } = (reader ??= createReader());
  const { tokens, errors } = lexer.tokenize(text);
  if (errors.length > 0) throw syntaxError(text, errors[0].offset, `Unexpected character ${text[errors[0].offset]}`);
  grammar.input = tokens;
  try {
    const funcs = grammar.file();
    const error = grammar.errors.at(0);
    if (error) throw syntaxError(text, error.token.startOffset, error.message);
    return assemble(text, funcs);
  } catch (error) {
    throw error instanceof RangeError ? syntaxError(text, 0, 'It nests too deeply') : error;
  }
}
