import { Agent, Module } from 'heddle';
import { Pets, PetsModule } from './pets';

@Agent({
  systemPrompt: "You are a music teacher who picks songs to suit each student. Answer in the student's language.",
  tools: [Pets],
  temperature: 0.7,
  maxIterations: 10,
})
export class MusicTeacher {}

@Module({ imports: [PetsModule], agents: [MusicTeacher] })
export class AppModule {}
