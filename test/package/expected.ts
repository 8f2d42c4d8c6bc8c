const object = (properties, required) => ({ type: 'object', properties, required, additionalProperties: false });
const orderNumber = { type: 'string', description: 'Order number' };
const line = object({ sku: { type: 'string' }, cents: { type: 'integer', minimum: 1 } }, ['sku', 'cents']);

/** What `report()` of project/app.ts gives, whatever compiled it. */
export const REPORT = {
  tools: {
    find: object({ id: orderNumber, limit: { type: 'number', default: 10 } }, ['id']),
    refund: object(
      {
        orderId: orderNumber,
        lines: { type: 'array', items: line },
        method: { type: 'string', enum: ['card', 'credit'], default: 'card' },
      },
      ['orderId'],
    ),
  },
  results: [
    '7 shipped in EU for ada, 10 true',
    'true A 5 card',
    'The arguments for refund are invalid, so it was not run:',
    'lines[0].cents: cents must not be less than 1 [min]',
  ],
  coffee: '2 cups for Support',
  calls: ['find', 'refund'],
};
