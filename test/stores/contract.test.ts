import { memoryStore } from 'heddle';
import { sqliteStore } from 'heddle/sqlite';
import { storeContract } from 'heddle/testing';
import { tempFile } from './temp-file';

describe('the memory store', () => {
  for (const { name, run } of storeContract(() => memoryStore)) test.concurrent(name, run);
});

describe('the SQLite store', () => {
  const setup = () => {
    const path = tempFile();
    return () => sqliteStore(path);
  };
  for (const { name, run } of storeContract(setup)) test.concurrent(name, run);
});
