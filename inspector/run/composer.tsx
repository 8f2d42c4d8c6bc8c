import { useEffect, useRef, useState } from 'preact/hooks';
import { typedValue, wantsText } from '../data/typed-value';
import type { AgentView } from '../data/types';
import { useAction } from '../data/use-action';
import { Problem } from '../parts/basics';

export function Composer({ agent, onSend }: { agent: AgentView; onSend(input: unknown): Promise<void> }) {
  const [text, setText] = useState('');
  const { act, problem } = useAction();
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => box.current?.focus(), []);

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
        ref={box}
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
