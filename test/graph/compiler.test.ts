import { join } from 'node:path';
import ts from 'typescript';

const SOURCE = `
import { Edge } from '../../src/decorators/edge';
export class Support {
  @Edge('refnud') classify(text: string) { return text.length; }
  @Edge('classify') refund(cents: number) { return cents; }
}`;

test('the compiler lists the nodes for a misspelt target, and names both types for an output that does not fit', () => {
  const file = join(__dirname, 'virtual.ts');
  const options = {
    strict: true,
    experimentalDecorators: true,
    types: [],
    lib: ['lib.es2023.d.ts'],
    skipLibCheck: true,
  };
  const host = ts.createCompilerHost(options);
  const { readFile } = host;
  host.readFile = (name) => (name === file ? SOURCE : readFile(name));
  const program = ts.createProgram([file], options, host);
  const messages = program
    .getSemanticDiagnostics(program.getSourceFile(file))
    .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'));

  expect(messages[0]).toMatch(
    /^Argument of type '"refnud"' is not assignable to parameter of type '(("classify"|"refund"|unique symbol)( \| )?){3}'\.$/,
  );
  expect(messages.at(-1)).toMatch(
    "'This edge sends what its target does not take: add a map or a narrowing when': { sends: number; targetTakes: string; }",
  );
  expect(messages).toHaveLength(2);
});
