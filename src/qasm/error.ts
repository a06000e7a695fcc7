export { ProgramError, type Place } from '../circuit/site.js';
