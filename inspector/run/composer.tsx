import { useEffect, useState } from 'preact/hooks';
import { typedValue, wantsText } from '../data/typed-value';
import type { AgentView } from '../data/types';
import { useAction } from '../data/use-action';
import { Problem } from '../parts/basics';

export function focusComposer(): void {
  document.getElementById('message')?.focus();
}

export function Composer({ agent, onSend }: { agent: AgentView; onSend(input: unknown): Promise<void> }) {
  const [text, setText] = useState('');
  const { act, problem } = useAction();
  useEffect(focusComposer, []);

  const send = (event: Event): void => {
    event.preventDefault();
    if (!text.trim()) return;
    act(async () => {
      await onSend(typedValue(text, agent.input));
      setText((now) => (now.startsWith(text) ? now.slice(text.length) : now));
    });
  };
  return (
    <form class="composer" onSubmit={send}>
      <Problem text={problem} />
      <textarea
        id="message"
        rows={1}
        aria-label="Message"
        placeholder={wantsText(agent.input) ? `Message ${agent.id}` : 'The input, as JSON'}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={(event) => event.key === 'Enter' && !event.shiftKey && !event.isComposing && send(event)}
      />
      <button class="primary">Send</button>
    </form>
  );
}
