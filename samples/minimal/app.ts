import { Agent, Module } from 'heddle';

@Agent({ systemPrompt: 'You are a helpful assistant. Answer in one sentence.' })
export class Assistant {}

@Module({ agents: [Assistant] })
export class AppModule {}
