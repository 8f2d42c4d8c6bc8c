// The app that `npm run dev` opens: an agent of each kind, from the other samples.
import { type HeddleOptions, Module } from 'heddle';
import { AppModule as Coffee } from './coffee/app';
import { demoModel } from './demo-model';
import { AppModule as FunctionalTeacher } from './functional-teacher/app';
import { AppModule as GraphTeacher } from './graph-teacher/app';
import { AppModule as Incidents } from './incident-responder/app';
import { AppModule as Research } from './research/app';
import { AppModule as SupportDesk } from './support-desk/app';

const samples = { SupportDesk, Research, Incidents, Coffee, GraphTeacher, FunctionalTeacher };
// Each sample calls its module AppModule, and the inspector shows modules by name.
for (const [name, module] of Object.entries(samples)) Object.defineProperty(module, 'name', { value: `${name}Module` });

@Module({ imports: Object.values(samples) })
export class Samples {}

export const options: HeddleOptions = { model: process.env.HEDDLE_MODEL || demoModel() };
