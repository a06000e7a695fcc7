// The library and the command line, each as a few files, because loading two hundred modules one by
// one takes longer than a small run. Every file is two folders below the package's root, as in src/.

const bundle = (input, name) => ({
  input: { [name]: input },
  platform: 'node',
  external: ['papaparse'],
  output: {
    dir: 'dist',
    chunkFileNames: 'bundle/[name]-[hash].js',
    comments: false,
    codeSplitting: { groups: [{ name: 'start', tags: ['$initial'] }] },
  },
});

export default [bundle('src/index.ts', 'bundle/index'), bundle('src/cli/main.ts', 'cli/main')];
