import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Browser, Page } from 'playwright-core';
import { MARKUP } from '../cli/fixtures/shop';
import { buildInspector, project, reexport, startInspector } from '../cli/heddle';
import { launchChromium } from './chromium';

const place = project();
let browser: Browser;
let page: Page;
let shop;
let samples;
let complaints: string[];

beforeAll(async () => {
  buildInspector();
  shop = await startInspector(place, { OUTAGES: '1' });
  samples = await startInspector(project({ 'app.cjs': reexport('samples/all.ts') }));
  browser = await launchChromium();
}, 180_000);

afterAll(() => Promise.all([browser?.close(), shop?.stop(), samples?.stop()]));

beforeEach(async () => {
  complaints = [];
  page = await browser.newPage({ viewport: { width: 1440, height: 860 } });
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && complaints.push(message.text()));
});

afterEach(async () => {
  await page.close();
  expect(complaints).toEqual([]);
});

const button = (name) => page.getByRole('button', { name, exact: true });
const region = (name) => page.getByRole('region', { name, exact: true });
const status = (name) => page.locator(`.turn:last-child .status.is-${name}`).waitFor();
const reply = () => page.locator('.turn:last-child .outcome').innerText();

async function open(name, inspector = shop) {
  if (page.url() === 'about:blank') await page.goto(inspector.url);
  await page.getByRole('navigation').getByRole('link', { name, exact: true }).click();
  await page.getByRole('heading', { name, exact: true }).waitFor();
}

async function say(text) {
  await page.getByLabel('Message').fill(text);
  await page.keyboard.press('Enter');
  await page.locator('.turn:last-child .said').getByText(text, { exact: true }).waitFor();
}

test('tools show their schemas and modules, and modules what they provide', async () => {
  await open('Tools', samples);
  expect(await page.getByRole('article', { name: 'refund' }).innerText()).toMatch(
    /needs approval[^]*cents\s+integer[^]*reason\?[^]*Orders.refund in SupportDeskModule/,
  );
  await open('Modules');
  expect(await page.getByRole('article', { name: 'PetsModule' }).innerText()).toMatch(/Pets[^]*likeDog/);
});

test('every sample answers whatever is typed', async () => {
  for (const agent of ['Support', 'Barista', 'GraphTeacher', 'FunctionalTeacher', 'Responder']) {
    await open(agent, samples);
    await say('anything at all');
    if (agent === 'Responder') await button('Yes').click();
    await status('finished');
    expect(await reply()).toMatch(/\w+ \w+/);
  }
});

test('a graph lights the node at work, and then the way that the run took', async () => {
  await open('Editor', samples);
  expect(await page.locator('.edge.lit').count()).toBe(0);
  await say('Add a page');
  await page.locator('.node.is-running').first().waitFor();
  await status('finished');
  expect(
    await page.locator('.edge.plain text').evaluateAll((all) => all.map((text) => text.firstChild?.textContent)),
  ).toEqual(['tool calls']);
  expect(await page.locator('.node .count').allTextContents()).toEqual(['×2', '×2']);
  await button('plan, finished').click();
  await region('Step').getByText('Handed to execute').waitFor();
});

test('a plan shows its costs, changes and replans', async () => {
  await open('Brewer');
  await say('tea');
  await status('finished');
  await region('Plans').getByText('"kettle" threw').waitFor();
  expect(await region('Plans').innerText()).toMatch(
    /kettle\s+cost 1[^]*is broken[^]*Replan 1[^]*pot\s+cost 3\s+tea = true/,
  );
  await region('Plans').getByRole('button', { name: 'pot' }).click();
  await region('Step')
    .getByText(`recipe = "${'Stir. '.repeat(50)}"`)
    .waitFor();
});

test('a call runs only once it is approved, and a denial takes its reason to the model', async () => {
  await open('Support');
  await say('refund 1');
  await page.getByLabel('Reason, if you deny').fill('Too late');
  await page.keyboard.press('Enter');
  await button('Deny').click();
  await status('finished');
  expect(await reply()).toContain('Too late');
  await say('refund 2');
  await status('waiting');
  await page.reload();
  await button('Approve').click();
  await status('finished');
  expect(place.effects()).toBe('init\nrefund 2\n');
});

test('the keyboard goes from the message box to the newest turn, and back once that is answered', async () => {
  await open('Support');
  await say('hello');
  await say('refund 4');
  await status('waiting');
  await page.locator('.turn:last-child').getByText('One moment.').waitFor();
  await page.keyboard.press('Shift+Tab');
  await page.keyboard.press('Shift+Tab');
  expect(await page.locator(':focus').innerText()).toBe('Deny');
  await page.keyboard.press('Enter');
  await status('finished');
  await page.locator('textarea:focus').waitFor();
});

test('a double click answers one call, and not the one that takes its place', async () => {
  await open('Support');
  await say('refund 5 and 6');
  await button('Deny').nth(1).waitFor();
  await button('Deny').first().click();
  await button('Deny').nth(1).waitFor({ state: 'detached' });
  await button('Approve').dispatchEvent('click', { detail: 2 });
  await button('Deny').click();
  await status('finished');
  expect(place.effects()).not.toContain('refund 6');
});

test('an approval can be given with many messages queued behind it', async () => {
  await open('Support');
  await say('refund 3');
  for (let turn = 1; turn <= 7; turn++) await say(`message ${turn}`);
  await button('Deny').click();
  await status('finished');
  expect(await reply()).toBe('Heard: message 7');
});

test('a question takes JSON, and stays open after a bad answer', async () => {
  await open('Cashier');
  await page.getByLabel('Message').fill('{"cents":500}');
  await button('Send').click();
  await page.getByLabel('Your answer').fill('"lots"');
  await button('Answer').click();
  await page.getByRole('alert').getByText('is invalid').waitFor();
  await page.getByLabel('Your answer').fill('50');
  await button('Answer').click();
  await status('finished');
  expect(JSON.parse(await reply())).toEqual({ cents: 550 });
});

test('a failed run is retried, and one under way is cancelled', async () => {
  await open('Support');
  await say('flaky');
  await button('Retry').click();
  await status('finished');
  expect(await reply()).toBe('Heard: flaky');
  await say('hang');
  await button('Cancel').click();
  await status('cancelled');
});

test('the timeline shows requests, replies and tokens, and forks from a step', async () => {
  await open('Support');
  await say('find 7');
  await status('finished');
  expect(await page.getByRole('option').nth(1).innerText()).toMatch(/model[^]*37 tok\s+\d+ ms/);
  await page.getByRole('option').nth(3).click();
  await region('Step').getByText('← find Order 7 has shipped.').waitFor();
  await region('Step').getByText('Heard: Order 7 has shipped.').waitFor();
  await button('Fork from here').click();
  await region('Input and outcome').locator('.status.is-finished').waitFor();
  expect(await page.locator('.step.inherited').count()).toBe(2);
  await open('Runs');
  await page.getByRole('row').nth(2).waitFor();
  expect(await page.getByRole('row').filter({ hasText: 'find 7' }).count()).toBe(2);
});

test('a run of 1,000 steps draws only the rows in sight, and the keyboard reaches them all', async () => {
  await open('Counter');
  await page.locator('textarea:focus').waitFor();
  await page.keyboard.type('998\n');
  await status('finished');
  expect(await page.getByRole('option').count()).toBeLessThan(100);
  while ((await page.locator('.timeline:focus').count()) === 0) await page.keyboard.press('Tab');
  await page.keyboard.press('End');
  await region('Step').getByText('Lift-off').waitFor();
  expect(await page.getByRole('option', { selected: true }).getAttribute('aria-posinset')).toBe('1000');
  await page.keyboard.press('Home');
  await region('Step').getByText('agent Counter').waitFor();
});

test('markup from a model, a tool or a label stays text', async () => {
  await open('Support');
  await say('find markup');
  await status('finished');
  await page.getByRole('option').nth(2).click();
  await region('Step').getByText(MARKUP).waitFor();
  expect(await reply()).toBe(`Heard: ${MARKUP}`);
  expect(await page.locator('#injected, main img').count()).toBe(0);
  await open('Counter');
  expect(await page.locator('.edge title').textContent()).toBe(MARKUP);
  expect(await page.locator('#injected, main img').count()).toBe(0);
});

test('the theme follows the system until one is chosen', async () => {
  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
  await open('Support');
  const light = await background();
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await background()).not.toBe(light);
  await button('light').click();
  await page.reload();
  await button('light').waitFor();
  expect(await background()).toBe(light);
});

test('the token leaves the address, and without it the page says what to do', async () => {
  await page.goto(new URL('/', shop.url).href);
  await page.getByText('Open the address that "heddle dev" printed').waitFor();
  await page.goto(shop.url);
  await page.getByRole('navigation').waitFor();
  expect(page.url()).not.toContain('token');
});

test('another page cannot start a run, even with the token', async () => {
  const other = createServer((_, response) => response.end('Another site')).listen(0, '127.0.0.1');
  await once(other, 'listening');
  const { origin, hash } = new URL(shop.url);
  const headers = { authorization: `Bearer ${hash.slice('#token='.length)}`, 'content-type': 'application/json' };
  await page.goto(`http://127.0.0.1:${(other.address() as AddressInfo).port}`);
  for (const mode of ['cors', 'no-cors']) {
    const init = { method: 'POST', mode, headers, body: '{"input":"from elsewhere"}' };
    await page.evaluate(`fetch('${origin}/api/agents/Support/runs', ${JSON.stringify(init)}).catch(() => {})`);
  }
  other.close().closeAllConnections();
  const runs = await fetch(`${origin}/api/inspect/runs`, { headers });
  expect(runs.status).toBe(200);
  expect(await runs.text()).not.toContain('from elsewhere');
});
