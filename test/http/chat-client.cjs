// The AI SDK's own client, as useChat drives it. It is ESM, so it runs outside jest, in a process that the test steers.
const { AbstractChat, DefaultChatTransport, lastAssistantMessageIsCompleteWithApprovalResponses } = require('ai');

class Chat extends AbstractChat {}

function open(api, messages = []) {
  const state = {
    status: 'ready',
    messages,
    pushMessage: (message) => (state.messages = [...state.messages, message]),
    popMessage: () => (state.messages = state.messages.slice(0, -1)),
    replaceMessage: (index, message) => (state.messages = state.messages.with(index, structuredClone(message))),
    snapshot: structuredClone,
  };
  const transport = new DefaultChatTransport({ api, headers: { 'x-user': 'ann' } });
  const sendAutomaticallyWhen = lastAssistantMessageIsCompleteWithApprovalResponses;
  return new Chat({ id: 'chat', state, transport, sendAutomaticallyWhen });
}

const pause = () => new Promise((resolve) => setTimeout(resolve, 5));
let chat;

const commands = {
  open: (api) => (chat = open(api)),
  send: (text) => chat.sendMessage({ text }),
  resume: () => chat.resumeStream(),
  regenerate: () => chat.regenerate(),
  async sendAndStop(text) {
    void chat.sendMessage({ text });
    while (!chat.lastMessage?.parts.some((part) => part.state === 'output-available')) await pause();
    await chat.stop();
  },
  async approve(verdicts) {
    const asked = chat.lastMessage.parts.filter((part) => part.state === 'approval-requested');
    for (const [index, { approval }] of asked.entries()) {
      await chat.addToolApprovalResponse({ id: approval.id, ...verdicts[index] });
    }
    do await pause();
    while (chat.status === 'submitted' || chat.status === 'streaming');
  },
};

process.on('message', async ([command, argument]) => {
  await commands[command](argument);
  process.send({ messages: chat.messages, error: chat.error?.message });
});
