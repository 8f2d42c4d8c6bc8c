import { crashTest, mockModel, Test } from 'heddle/testing';
import { readFileSync } from 'node:fs';
import * as coffee from '../../samples/coffee/app';
import * as functionalTeacher from '../../samples/functional-teacher/app';
import * as graphBasic from '../../samples/graph-basic/app';
import * as graphTeacher from '../../samples/graph-teacher/app';
import * as guitarLesson from '../../samples/guitar-lesson/app';
import * as incidentResponder from '../../samples/incident-responder/app';
import { Cluster, Pager } from '../../samples/incident-responder/cluster';
import * as minimal from '../../samples/minimal/app';
import * as musicTeacher from '../../samples/music-teacher/app';
import * as refundApproval from '../../samples/refund-approval/app';
import * as research from '../../samples/research/app';
import { Handbook } from '../../samples/research/handbook';
import { script as researchScript } from '../../samples/research/script';
import * as supportDesk from '../../samples/support-desk/app';
import { Database } from '../../samples/support-desk/database';
import { tempFile } from '../stores/temp-file';
import { calling } from '../support/boot';

beforeAll(() => void jest.spyOn(console, 'log').mockImplementation(() => {}));

const asksPets = [calling('likeDog', { name: 'Bob' }), 'Hound Dog'];
const refunds = [calling('refund', { orderId: '7', cents: 4900 }), 'Refunded'];
const teacher =
  ({ AppModule }, agent) =>
  () => ({ module: AppModule, agent, script: asksPets, output: 'Hound Dog' });

/** `world` has the providers that outlive a crash, as a database would. */
const SAMPLES = {
  minimal: () => ({
    module: minimal.AppModule,
    agent: minimal.Assistant,
    script: ['A loom part'],
    output: 'A loom part',
  }),
  'music-teacher': teacher(musicTeacher, musicTeacher.MusicTeacher),
  'functional-teacher': teacher(functionalTeacher, functionalTeacher.FunctionalTeacher),
  'graph-teacher': teacher(graphTeacher, graphTeacher.GraphTeacher),
  'graph-basic': teacher(graphBasic, graphBasic.GraphBasic),
  'support-desk': () => {
    const database = new Database();
    const script = [calling('find', { id: '7' }), calling('refund', { orderId: '7', cents: 100 }), 'Refunded'];
    const effects = () => database.order('7').refundedCents / 100;
    return {
      module: supportDesk.AppModule,
      agent: supportDesk.Support,
      script,
      world: [database],
      effects,
      output: 'Refunded',
    };
  },
  'refund-approval': () => {
    const ledger = tempFile('ledger.txt');
    const effects = () => readFileSync(ledger, { encoding: 'utf8', flag: 'a+' }).split('\n').filter(Boolean);
    return {
      module: refundApproval.AppModule.forLedger(ledger),
      agent: refundApproval.Refunds,
      script: refunds,
      effects,
      output: 'Refunded',
    };
  },
  research: () => {
    const handbook = new Handbook();
    const effects = () => [...handbook.pages.keys()];
    return {
      module: research.AppModule,
      agent: research.Editor,
      script: researchScript,
      world: [handbook],
      effects,
      output: expect.any(String),
    };
  },
  coffee: () => {
    const kettle = new coffee.Kettle();
    const boils = jest.spyOn(kettle, 'boil');
    const effects = () => boils.mock.calls.length;
    return {
      module: coffee.AppModule,
      agent: coffee.Barista,
      world: [kettle],
      effects,
      output: 'Your request is ready.',
    };
  },
  'guitar-lesson': () => {
    const plan = { json: { goal: 'A lesson', steps: ['Warm up', 'Look up a chord'] } };
    const script = [plan, 'Pluck', calling('frets', { chord: 'Em' }), 'Em is 022000', 'Pluck, then Em'];
    return { module: guitarLesson.AppModule, agent: guitarLesson.GuitarTeacher, script, output: 'Pluck, then Em' };
  },
  'incident-responder': () => {
    const [cluster, pager] = [new Cluster(), new Pager()];
    return {
      module: incidentResponder.AppModule,
      agent: incidentResponder.Responder,
      script: [{ json: { cause: 'Release 42.', badRelease: true } }],
      world: [cluster, pager],
      effects: () => [
        ...Array(cluster.restarts).fill('restart'),
        ...Array(42 - cluster.release).fill('roll back'),
        ...pager.pages,
      ],
      output: 'request is healthy again. Release 42.',
    };
  },
};

test.each(Object.entries(SAMPLES))('%s survives a crash at each journal entry', async (_, setUp) => {
  const report = await crashTest(() => {
    const { module, agent, script, world = [], effects } = setUp();
    const model = mockModel(script);
    const create = (options) => {
      const builder = Test.createTestingModule({ imports: [module] }, options).overrideModel(model);
      for (const provider of world) builder.overrideProvider(provider.constructor).useValue(provider);
      return builder.compile();
    };
    return {
      create,
      agent,
      input: 'request',
      effects,
      answer: ({ kind }) => (kind === 'approval' ? { approved: true } : true),
    };
  });
  expect(report.output).toEqual(setUp().output);
  expect(report.crashes).toBeGreaterThan(Math.max(4, report.interrupted));
});
