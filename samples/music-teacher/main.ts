import { Heddle } from 'heddle';
import { sampleModel } from '../sample-model';
import { AppModule, MusicTeacher } from './app';

async function main() {
  const model = sampleModel([
    { toolCalls: [{ name: 'likeDog', args: { name: 'Bob' } }] },
    'Bob likes dogs, so start him on "Hound Dog".',
    { toolCalls: [{ name: 'likeDog', args: { name: '小明' } }] },
    '小明喜欢狗，可以学肖邦的《小狗圆舞曲》。',
  ]);
  const app = await Heddle.create(AppModule, { model });
  const teacher = app.agent(MusicTeacher);
  console.log(await teacher.run('Does Bob like dogs? Pick a song for him.'));
  console.log(await teacher.run('小明喜欢狗吗？给他选一首曲子。'));
  await app.close();
}

void main();
