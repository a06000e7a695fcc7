// Does a release's compiling ahead of it. This writes only to the cache, so tests can run meanwhile.

import { PLATFORMS, buildPortableAddon } from './addons.js';
import { compileWasm } from './wasm.js';

compileWasm();
for (const platform of PLATFORMS) buildPortableAddon(platform);
