import type { Config } from 'jest';

const config: Config = {
  preset: 'ts-jest',
  roots: ['<rootDir>/test'],
  testRegex: '\\.test\\.ts$',
  testTimeout: 60_000,
  moduleNameMapper: {
    '^heddle$': '<rootDir>/src/index.ts',
    '^heddle/testing$': '<rootDir>/src/testing/index.ts',
    '^heddle/(.*)$': '<rootDir>/src/integrations/$1/index.ts',
  },
};

module.exports = config;
