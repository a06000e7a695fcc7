// `npm run build:wasm`.

import { buildWasm } from './wasm.js';

await buildWasm();
