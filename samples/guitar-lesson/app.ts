import { Agent, Injectable, LLMDescription, llmPlanner, Module, Tool } from 'heddle';

const FRETS = new Map([
  ['G', '320003'],
  ['C', 'x32010'],
  ['D', 'xx0232'],
  ['Em', '022000'],
  ['Am', 'x02210'],
]);

@Injectable()
export class ChordBook {
  @Tool({ idempotent: true })
  @LLMDescription('The frets of an open chord, from the low string to the high one')
  frets(@LLMDescription('Such as G or Em') chord: string) {
    return FRETS.get(chord) ?? `The book has only ${[...FRETS.keys()].join(', ')}.`;
  }
}

@Agent({
  systemPrompt: 'You teach guitar to beginners. Prepare each lesson in three steps, and look chords up in the book.',
  strategy: llmPlanner(),
  tools: [ChordBook],
  temperature: 0.7,
})
export class GuitarTeacher {}

@Module({ providers: [ChordBook], agents: [GuitarTeacher] })
export class AppModule {}
