// Vitest loads reporters as ES modules. Vite refuses to read a file outside the project,
// but one in a folder named node_modules is imported by Node itself.
import { createRequire } from 'node:module';

export default createRequire(import.meta.url)('../vitest.cjs');
