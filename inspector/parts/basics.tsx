import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { asText } from '../format';

const SHOWN_LENGTH = 20_000;

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function Status({ status }: { status: string }) {
  return <span class={`status is-${status}`}>{status}</span>;
}

export function Problem({ text }: { text: string | undefined }) {
  if (!text) return null;
  return (
    <p class="problem" role="alert">
      {text}
    </p>
  );
}

/** Any value as text. A long one is cut until it is asked for. */
export function Value({ value }: { value: unknown }) {
  const [whole, setWhole] = useState(false);
  const text = asText(value);
  const cut = !whole && text.length > SHOWN_LENGTH;
  return (
    <>
      <pre>{cut ? text.slice(0, SHOWN_LENGTH) : text}</pre>
      {cut && <button onClick={() => setWhole(true)}>Show all {text.length.toLocaleString('en')} characters</button>}
    </>
  );
}

export function Field({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <div class="field">
      <h4>{label}</h4>
      {children}
    </div>
  );
}

export function Chips({ names, link }: { names: readonly string[]; link?: (name: string) => string }) {
  const chip = (name: string) => (link ? <a href={link(name)}>{name}</a> : <span>{name}</span>);
  return <div class="chips">{names.map(chip)}</div>;
}

export function Table({ heads, rows }: { heads: readonly string[]; rows: readonly ComponentChildren[][] }) {
  return (
    <table>
      <thead>
        <tr>
          {heads.map((head) => (
            <th scope="col">{head}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr>
            {row.map((cell) => (
              <td>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
