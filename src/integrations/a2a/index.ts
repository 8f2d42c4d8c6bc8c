export { A2aAgent, type A2aAgentOptions } from './a2a-agent';
export { a2aHandler, type A2aOptions } from './a2a-handler';
