import { IsInt, IsString, Min } from 'class-validator';
import { Agent, Injectable, LLMDescription, Tool } from 'heddle';
import { INSTRUCTIONS, lookUp, loopCell, TOOL_DESCRIPTION, TOOL_NAMES } from '../script.cjs';
import { createApp, modelAt, type Params } from './setup';

export class Lookup {
  @LLMDescription('Order number') @IsString() orderId!: string;
  @IsInt() @Min(1) step!: number;
  @IsInt() @Min(1) steps!: number;
}

function providerOf(name: string) {
  @Injectable()
  class Orders {
    @Tool({ name })
    @LLMDescription(TOOL_DESCRIPTION)
    find(lookup: Lookup) {
      return lookUp(lookup);
    }
  }
  return Orders;
}

export const lookupTools = TOOL_NAMES.map(providerOf);

export async function toolLoop({ steps, url }: Params) {
  @Agent({ systemPrompt: INSTRUCTIONS, tools: lookupTools, maxIterations: steps + 1 })
  class Clerk {}

  const app = await createApp({ providers: lookupTools, agents: [Clerk] }, { model: modelAt(url) });
  const clerk = app.agent(Clerk);
  return loopCell((input) => clerk.run(input), steps);
}
