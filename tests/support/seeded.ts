/** Settings for a property test: seeded and quick, unless `npm run fuzz` gives it time and a new seed. */
export function seeded(numRuns = 100) {
  const seconds = Number(process.env.FUZZ_SECONDS ?? 0);
  if (!seconds) return { seed: 1, numRuns };
  const seed = Number(process.env.FUZZ_SEED ?? Date.now() % 2 ** 31);
  return { seed, numRuns: 1e9, interruptAfterTimeLimit: seconds * 1000 };
}
