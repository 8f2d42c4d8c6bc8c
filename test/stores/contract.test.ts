import { memoryStore } from 'heddle';
import { sqliteStore } from 'heddle/sqlite';
import { storeContract } from 'heddle/testing';
import { overlapping } from './overlapping';
import { tempFile } from './temp-file';

const together = overlapping();

describe('the memory store', () => {
  for (const { name, run } of storeContract(() => memoryStore)) together(name, run);
});

describe('the SQLite store', () => {
  const setup = () => {
    const path = tempFile();
    return () => sqliteStore(path);
  };
  for (const { name, run } of storeContract(setup)) together(name, run);
});
