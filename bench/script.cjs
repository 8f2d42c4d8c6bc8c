// The work that every framework is given: the same tools, the same model and the same checks.
const assert = require('node:assert/strict');

const INSTRUCTIONS = 'You look up orders, one call at a time.';
const TOOL_NAMES = Array.from({ length: 20 }, (_, index) => `lookup_${index}`);
const TOOL_DESCRIPTION = 'Look up an order in one of the regional systems';
const DETAILS = 'The order has left the warehouse and is with the carrier, who expects to deliver it in two days.';
const KILOBYTE = DETAILS.repeat(11).slice(0, 1016);
/** The input that makes the model send arguments which break the schema. */
const INVALID = 'invalid';

const tools = {
  calls: 0,
  /** @type {(() => Promise<void>) | undefined} Set to hold runs inside their tool. */
  hold: undefined,
};

/** @param {{ step: number, steps: number }} args */
async function lookUp({ step, steps }) {
  tools.calls++;
  if (tools.hold) await tools.hold();
  return `${step} of ${steps}. ${DETAILS}`;
}

/**
 * The model. It keeps no state and goes by the last message alone, so it reaches its answer only if every result got
 * back to it. The first message is "0 of STEPS".
 * @param {string} last
 * @returns {{ text: string, call?: undefined } | { call: { id: string, name: string, json: string } }}
 */
function reply(last) {
  if (last === INVALID) return callFor(0, 1);
  const match = /^(\d+) of (\d+)/.exec(last);
  if (!match) return { text: 'Refused.' };
  const [step, steps] = [Number(match[1]), Number(match[2])];
  return step < steps ? callFor(step + 1, steps) : { text: `Done after ${step}.` };
}

/** @param {number} step @param {number} steps */
function callFor(step, steps) {
  const json = `{"orderId":"order-${step}","step":${step},"steps":${steps}}`;
  return { call: { id: `call_${step}`, name: TOOL_NAMES[step % TOOL_NAMES.length], json } };
}

/**
 * Proves that a framework validates arguments, and gives a cell that runs and checks a loop of `steps` calls.
 * @param {(input: string) => Promise<unknown>} ask
 * @param {number} steps
 */
async function loopCell(ask, steps) {
  await ask(INVALID).catch(() => {});
  assert.equal(tools.calls, 0, 'a tool ran with invalid arguments');
  const answer = async () => assert.equal(await ask(`0 of ${steps}`), `Done after ${steps}.`);
  return {
    answer,
    async run() {
      const before = tools.calls;
      await answer();
      assert.equal(tools.calls - before, steps);
    },
  };
}

/** @param {number} index */
const wordAt = (index) => `w${index % 1000} `;

/**
 * A cell that asks for `deltas` words and checks that each came as a delta of its own.
 * @param {(input: string, onText: (text: string) => void) => Promise<void>} stream
 * @param {number} deltas
 */
function streamCell(stream, deltas) {
  const words = Array.from({ length: deltas }, (_, index) => wordAt(index));
  return {
    async run() {
      let count = 0;
      await stream(`Say ${deltas}`, (text) => {
        if (text && text !== words[count++]) assert.fail(`delta ${count} is "${text}"`);
      });
      assert.equal(count, deltas);
    },
  };
}

/** @param {number} step */
const kilobyte = (step) => String(step).padStart(8, '0') + KILOBYTE;

module.exports = {
  INSTRUCTIONS,
  TOOL_DESCRIPTION,
  TOOL_NAMES,
  kilobyte,
  lookUp,
  loopCell,
  reply,
  streamCell,
  tools,
  wordAt,
};
