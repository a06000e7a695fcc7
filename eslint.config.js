import eslint from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import typescriptEslint from 'typescript-eslint';

/** The folders of src/ that each folder may import from. All may import the files in src/ itself. */
const LAYERS = {
  placement: [],
  platform: ['placement'],
  build: ['platform'],
  devices: ['platform', 'placement'],
  control: ['platform'],
  circuit: ['platform'],
  qasm: ['circuit', 'platform'],
  draw: ['circuit'],
  plan: ['circuit'],
  statevec: ['plan', 'circuit', 'control', 'devices', 'platform', 'placement'],
  get methods() {
    return ['statevec', ...this.statevec];
  },
  get run() {
    return ['methods', ...this.methods];
  },
  get report() {
    return ['run', 'draw', ...this.run];
  },
  get serve() {
    return ['run', ...this.run];
  },
  get cli() {
    return ['serve', 'report', 'build', 'qasm', ...this.report];
  },
};

/** All other folders reach Node through src/platform/index.ts. */
const MAY_USE_NODE = ['platform', 'build', 'cli'];
const NODE_IMPORTS = {
  regex: '^node:|/platform/(?!index)',
  message: 'Reach Node and the system through src/platform/index.ts.',
};

const oneWayImports = Object.entries(LAYERS).map(([layer, allowed]) => {
  const forbidden = Object.keys(LAYERS).filter((other) => ![layer, ...allowed].includes(other));
  const usesNode = MAY_USE_NODE.includes(layer);
  const patterns = [
    {
      regex: `^(\\.\\./)+(${[...forbidden, 'index'].join('|')})(/|\\.js$)`,
      message: `src/${layer} may import only from: ${[...allowed, 'src/*.ts'].join(', ')}.`,
    },
    ...(usesNode ? [] : [NODE_IMPORTS]),
  ];
  const globals = usesNode ? 'off' : ['error', 'process', 'Buffer', 'setImmediate'];
  return {
    files: [`src/${layer}/**`],
    rules: { 'no-restricted-imports': ['error', { patterns }], 'no-restricted-globals': globals },
  };
});

export default defineConfig(
  globalIgnores(['build/', '**/dist/', 'release/', '.gpu*/']),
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
    files: ['src/**'],
    // Users hold these classes, so their members are private at run time too.
    ignores: ['src/circuit/{circuit,standard-gates}.ts', 'src/run/state-vector.ts'],
    rules: {
      'no-restricted-syntax': ['error', { selector: 'PrivateIdentifier', message: 'Use private.' }],
    },
  },
  {
    files: ['src/*.ts'],
    ignores: ['src/index.ts'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            { regex: '^\\./.*/', message: 'This file serves every layer, so it imports none.' },
            NODE_IMPORTS,
          ],
        },
      ],
    },
  },
  {
    files: ['test/support/reference*.ts', 'benchmarks/apply-matrix.ts'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            { regex: '/src/|#internal', message: 'The reference shares no code with src/.' },
          ],
        },
      ],
    },
  },
);
