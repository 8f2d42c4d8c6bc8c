import { planToMermaid } from 'heddle';

test('an action whose words are a Mermaid statement stays a label', () => {
  expect(planToMermaid({ actions: ['set direction LR'] })).toContain('step1["set direction#32;LR"]');
});
