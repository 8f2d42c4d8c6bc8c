import 'reflect-metadata';

export { type CrashCase, type CrashReport, crashTest } from './crash-test';
export { FakeClock } from './fake-clock';
export { graphOf, type GraphProbe, pathOf } from './graph-probe';
export { mockContext } from './mock-context';
export { type MockModel, mockModel, type MockReply, type MockRequest } from './mock-model';
export { storeContract, type StoreSetup } from './store-contract';
export { Test, type TestingApp } from './test';
export { executedPlan, expectPlan } from './plan-assertions';
export { type MockEmbedder, mockEmbedder } from './mock-embedder';
export { recordModel } from './record-model';
export { replayModel } from './replay-model';
