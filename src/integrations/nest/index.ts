import './peers';

export { InjectAgent } from '../../decorators/inject';
export { HeddleModule } from './heddle-module';
export { agentToken } from './injections';
export { HEDDLE_MODEL, type HeddleModuleAsyncOptions, type HeddleModuleOptions } from './options';
