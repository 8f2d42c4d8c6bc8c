import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

// A folder may import from its own row and from the rows above it.
const layers = [
  ['errors', 'schema'],
  ['llm', 'journal'],
  ['tools'],
  ['runtime'],
  ['strategies'],
  ['decorators'],
  ['app'],
  ['providers', 'features'],
  ['integrations', 'testing', 'cli'],
];

const layerRules = layers.flatMap((row, index) =>
  row.map((folder) => {
    const below = layers.slice(index + 1).flat();
    const patterns = [{ regex: '^heddle(/|$)|^(\\.\\./)+index$', message: 'Import the file that defines it.' }];
    if (below.length > 0) {
      patterns.push({
        regex: `^(\\.\\./)+(${below.join('|')})(/|$)`,
        message: `${folder}/ imports only from the layers above it.`,
      });
    }
    if (folder !== 'app') patterns.push({ regex: '^inversify$', message: 'Only app/ uses inversify.' });
    return { files: [`src/${folder}/**/*.ts`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
  }),
);

export default defineConfig(
  { ignores: ['dist', 'coverage', '**/node_modules', '.examples-*'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }] } },
  {
    files: ['src/**/*.ts', 'inspector/**/*.{ts,tsx}'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/no-floating-promises': 'error' },
  },
  { files: ['**/*.{cjs,mjs}'], rules: { 'no-undef': 'off', '@typescript-eslint/no-require-imports': 'off' } },
  layerRules,
);
