import { Type } from 'class-transformer';
import { IsString, ValidateNested } from 'class-validator';
import { Agent, MaxIterationsError, Tool } from 'heddle';
import { sqliteStore } from 'heddle/sqlite';
import { mockModel } from 'heddle/testing';
import { tempFile } from '../stores/temp-file';
import { boot, calling } from '../support/boot';

class Address {
  @IsString() city!: string;
}

class Parcel {
  @ValidateNested() @Type(() => Address) to!: Address;
}

@Agent({ maxIterations: 3 })
class Shipper {
  @Tool() ship(parcel: Parcel) {
    return parcel.to.city;
  }
}

test('a model that keeps leaving out a nested field is told its path, and is stopped', async () => {
  const model = mockModel(() => calling('ship', { to: {} }));
  const app = await boot({ agents: [Shipper] }, { model });
  await expect(app.agent(Shipper).run('Go')).rejects.toThrow(MaxIterationsError);
  expect(model.requests.slice(1).map(({ lastText }) => lastText)).toEqual(
    Array(2).fill(expect.stringMatching(/to\.city: .*required/)),
  );
});

test('after a stored run has finished, the same input starts afresh and the old run keeps its output', async () => {
  const path = tempFile();
  const model = mockModel(['One', 'Two']);
  const first = await boot({ agents: [Shipper] }, { model, store: sqliteStore(path) });
  const run = await first.agent(Shipper).start('Go', { sessionId: 's' });
  await run.outcome();
  await first.close();

  const second = await boot({ agents: [Shipper] }, { model, store: sqliteStore(path) });
  expect(await second.agent(Shipper).run('Go', { sessionId: 's' })).toBe('Two');
  expect(await (await second.findRun(run.id)).outcome()).toMatchObject({ output: 'One' });
});
