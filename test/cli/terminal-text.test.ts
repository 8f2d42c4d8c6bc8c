import fc from 'fast-check';
import { json, plain } from '../../src/cli/terminal/text';

const piece = fc.constantFrom(...'\x1b[]0;2Jm\x07\x9b\x9d\r\b\x7f\u202e\u2066é \n');
const text = fc.array(piece).map((pieces) => pieces.join(''));
const ACTIVE = /[^\P{Cc}\n]|[\u202e\u2066]/u;

test('streamed text cannot drive a terminal, wherever it is split', () => {
  const property = fc.property(fc.array(text), (deltas) => !ACTIVE.test(deltas.map(plain).join('')));
  fc.assert(property, { seed: 9, numRuns: 500 });
});

test('JSON cannot drive a terminal, and loses nothing', () => {
  const property = fc.property(text, (value) => !ACTIVE.test(json({ value })) && JSON.parse(json(value)) === value);
  fc.assert(property, { seed: 9, numRuns: 500 });
});
