// The file that `npm run build:wasm` makes, which need not be there when this is compiled.
declare module '#wasm' {
  const build: import('./native.js').WasmBuild;
  export default build;
}
