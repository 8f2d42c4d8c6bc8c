const calling = (name: string, args: object) => ({ toolCalls: [{ name, args }] });

/** A model that gets the page wrong once. */
export const script = [
  calling('search', { word: 'refund' }),
  'Refunds are given within 30 days.',
  { json: { steps: ['Write the page "Refunds"'] } },
  calling('write', { title: 'Refunds', text: 'We give refunds.' }),
  'I wrote the page.',
  calling('read', { title: 'Refunds' }),
  { json: { passed: false, feedback: 'Add the limit of 30 days.' } },
  calling('write', { title: 'Refunds', text: 'We give refunds within 30 days.' }),
  'The Refunds page now gives the limit of 30 days.',
  calling('read', { title: 'Refunds' }),
  { json: { passed: true, feedback: 'It matches the policy.' } },
];
