import { measure } from './measure.mjs';

const SCALES = { µs: 1e-3, ms: 1, bytes: 1, KB: 1e3, MB: 1e6, '/s': 1 };
const digits = (value) => value.toLocaleString('en-US', { maximumSignificantDigits: 3 });

function show(value, unit) {
  if (value === undefined) return '';
  return Number.isNaN(value) ? 'failed' : `${digits(value / SCALES[unit])} ${unit}`;
}

const times = (ratio) => (Number.isNaN(ratio) ? 'failed' : `${digits(ratio)}x`);
const verdict = (met) => (met ? 'met' : '**missed**');

function table(head, rows) {
  const line = (cells) => `| ${cells.join(' | ')} |`;
  return [line(head), `|${'---|'.repeat(head.length)}`, ...rows.map(line)].join('\n');
}

const RIVALS = { 'ai-sdk': 'AI SDK', 'openai-agents': 'OpenAI Agents', langchain: 'LangChain', mastra: 'Mastra' };

/** Heddle beside its rivals. The bare SDK is there for scale, and is no rival. */
export async function comparison(rows, url) {
  const columns = { heddle: 'Heddle', ...RIVALS, 'bare-sdk': 'Bare openai SDK' };
  const lines = [];
  for (const { label, unit, target, files, ...cell } of rows) {
    const values = {};
    for (const [subject, file] of Object.entries(files)) values[subject] = await measure({ ...cell, file }, url);
    const ratio = Math.min(...Object.keys(RIVALS).flatMap((rival) => values[rival] ?? [])) / values.heddle;
    const figures = Object.keys(columns).map((subject) => show(values[subject], unit));
    lines.push([label, ...figures, `**${times(ratio)}**`, `${target}x, ${verdict(ratio >= target)}`]);
  }
  return table(['Workload', ...Object.values(columns), 'Best rival / Heddle', 'Target'], lines);
}

/** Each workload at its usual size and at ten times that. */
export async function growth(rows, url) {
  const lines = [];
  for (const { label, size, ...cell } of rows) {
    const at = (size) => measure({ ...cell, params: { ...cell.params, size } }, url);
    const [usual, large] = [await at(size), await at(size * 10)];
    lines.push([label, digits(size), show(usual, 'ms'), show(large, 'ms'), times(large / usual)]);
  }
  return table(['Workload', 'n', 'At n', 'At 10 n', 'Growth'], lines);
}

/** Single figures, each with its target if it has one. */
export async function limits(rows, url) {
  const lines = [];
  for (const { label, unit, atMost, atLeast, baseline, ...cell } of rows) {
    const value = await measure(cell, url);
    const limit = (atMost ?? atLeast) * SCALES[unit];
    const met = atMost === undefined ? value >= limit : value <= limit;
    const target = Number.isNaN(limit)
      ? ''
      : `${atMost ? 'at most' : 'at least'} ${show(limit, unit)}, ${verdict(met)}`;
    const other = baseline && (await measure({ ...cell, workload: baseline.workload }, url));
    lines.push([label, show(value, unit), baseline ? `${show(other, unit)}, ${baseline.name}` : '', target]);
  }
  return table(['Figure', 'Heddle', 'Baseline', 'Target'], lines);
}
