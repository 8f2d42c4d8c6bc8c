/// <reference types="node" preserve="true" />
import 'reflect-metadata';

export { Heddle } from './heddle';
export * from './runtime/public';
export * from './schema/public';
export * from './providers/public';
export * from './app/public';
export * from './strategies/graph/public';
export * from './strategies/planner/public';
export * from './features/public';
