import eslint from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import typescriptEslint from 'typescript-eslint';

/** The folders of src/ that each folder may import from. All may import the files in src/ itself. */
const LAYERS = {
  circuit: [],
  qasm: ['circuit'],
  draw: ['circuit'],
  plan: ['circuit'],
  build: [],
  devices: ['build', 'circuit'],
  statevec: ['plan', 'devices', 'circuit'],
  simulate: ['statevec', 'plan', 'devices', 'circuit'],
  report: ['simulate', 'statevec', 'devices', 'draw', 'circuit'],
  cli: ['build', 'report', 'simulate', 'statevec', 'plan', 'devices', 'draw', 'qasm', 'circuit'],
};

const oneWayImports = Object.entries(LAYERS).map(([layer, allowed]) => {
  const forbidden = Object.keys(LAYERS).filter((other) => ![layer, ...allowed].includes(other));
  const patterns = [
    {
      regex: `^(\\.\\./)+(${[...forbidden, 'index'].join('|')})(/|\\.js$)`,
      message: `src/${layer} may import only from: ${[...allowed, 'src/*.ts'].join(', ')}.`,
    },
  ];
  return {
    files: [`src/${layer}/**`],
    rules: { 'no-restricted-imports': ['error', { patterns }] },
  };
});

export default defineConfig(
  globalIgnores(['build/', 'dist/', '.gpu*/']),
  eslint.configs.recommended,
  typescriptEslint.configs.recommendedTypeChecked,
  {
    languageOptions: {
      parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname },
    },
    rules: {
      eqeqeq: 'error',
      // The type checker reports undefined names, in the examples too.
      'no-undef': 'off',
      '@typescript-eslint/consistent-type-imports': ['error', { disallowTypeAnnotations: false }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  { files: ['*.config.{js,ts}'], extends: [typescriptEslint.configs.disableTypeChecked] },
  oneWayImports,
  {
    files: ['src/*.ts'],
    ignores: ['src/index.ts'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            { regex: '^\\./.*/', message: 'This file serves every layer, so it imports none.' },
          ],
        },
      ],
    },
  },
  {
    files: ['test/support/reference*.ts'],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: '/src/', message: 'The reference shares no code with src/.' }] },
      ],
    },
  },
);
